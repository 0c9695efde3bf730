"""Set up the Qt application and run the window."""

import gc
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from trainsize_engine.core.scratch import clear_leftovers
from trainsize_engine.execution.local import LocalWorkers
from trainsize_gui import theme
from trainsize_gui.preferences import Preferences
from trainsize_gui.window import Window
from trainsize_resources import resource


def prepare(app: QApplication) -> None:
    app.setOrganizationName("TrainSize")
    app.setApplicationName("TrainSize")
    app.setWindowIcon(QIcon(str(resource("icon.svg"))))
    theme.prepare(app)
    # Painting calls Python many times, and each call waits this long for a busy thread.
    sys.setswitchinterval(0.0001)
    # A collection in a worker thread would destroy Qt objects there, which crashes.
    gc.disable()
    collector = QTimer(app, interval=1000)
    collector.timeout.connect(_collect_garbage)
    collector.start()


def run(file: Path | None) -> int:
    app = QApplication(sys.argv[:1])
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
        if file:
            QTimer.singleShot(0, lambda: window.opener.open(file))
        code = app.exec()
        window.stop_work()
    return code


def _collect_garbage() -> None:
    counts, limits = gc.get_count(), gc.get_threshold()
    if counts[0] > limits[0]:
        gc.collect(2 if counts[2] > 10 * limits[2] else 1)
