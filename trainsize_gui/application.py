"""Set up the Qt application and run the window."""

import gc
import signal
import sys
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QEvent, QSettings, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from trainsize_engine.core.scratch import clear_leftovers
from trainsize_engine.execution.local import LocalWorkers
from trainsize_gui import theme
from trainsize_gui.preferences import Preferences
from trainsize_gui.window import Window
from trainsize_resources import resource


class _Application(QApplication):
    file_given = Signal(Path)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):  # macOS hands over a double-clicked study so
            self.file_given.emit(Path(event.file()))
        return super().event(event)


def prepare(app: QApplication) -> None:
    """Call it before any thread starts."""
    if sys.platform == "win32":
        # It takes the interpreter's lock while it holds the system's lock for loading libraries.
        # Another thread that takes the two the other way round would freeze the program.
        import_module("matplotlib.ft2font")
    app.setOrganizationName("TrainSize")
    app.setApplicationName("TrainSize")
    app.setWindowIcon(QIcon(str(resource("icon.svg"))))
    theme.prepare(app)
    # Painting calls Python many times, and each call waits this long for a busy thread.
    # Windows waits in whole milliseconds, and would spin on less.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0001)
    # A collection in a worker thread would destroy Qt objects there, which crashes.
    gc.disable()
    collector = QTimer(app, interval=50)  # often, so that each collection is short
    collector.timeout.connect(_collect_garbage)
    collector.start()


def run(file: Path | None) -> int:
    app = _Application(sys.argv[:1])
    prepare(app)
    clear_leftovers()
    with LocalWorkers() as workers:
        window = Window(Preferences(QSettings()), workers)
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: app.exit(130))
        sys.excepthook = window.on_uncaught
        window.show()
        QTimer.singleShot(50, window.warm_up)
        window.opener.offer_recovery()
        app.file_given.connect(window.opener.open)
        if file:
            QTimer.singleShot(0, lambda: window.opener.open(file))
        code = app.exec()
        window.stop_work()
    return code


def _collect_garbage() -> None:
    counts, limits = gc.get_count(), gc.get_threshold()
    if counts[0] > limits[0]:
        gc.collect(2 if counts[2] > 100 * limits[2] else 1)
