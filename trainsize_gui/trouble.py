"""Show errors in place."""

import platform
import traceback
from importlib.metadata import version
from pathlib import Path

from PySide6.QtWidgets import QApplication

from trainsize_engine.core.errors import InputError, explain
from trainsize_gui.widgets.basics import Actions, Banner


def show_error(banner: Banner, error: BaseException, offers: Actions | None = None) -> None:
    text, actions = explain(error), dict(offers or {})
    if not isinstance(error, InputError | MemoryError):
        text += " Your work is kept. The details hold none of your data."
        report = details(error)
        actions["Copy details"] = lambda: QApplication.clipboard().setText(report)
    banner.say(text, actions, error=True)


def details(error: BaseException) -> str:
    """Where in the code it happened. Messages and folders are left out: they can quote data."""
    lines = [
        f"TrainSize {version('trainsize')}, Python {platform.python_version()}, "
        f"{platform.system()} {platform.machine()}"
    ]
    cause: BaseException | None = error
    while cause is not None:
        lines.append(type(cause).__name__)
        lines += [
            f"  {Path(step.filename).name}:{step.lineno} in {step.name}"
            for step in traceback.extract_tb(cause.__traceback__)
        ]
        cause = cause.__cause__
    return "\n".join(lines)
