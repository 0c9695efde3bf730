"""Start a window and leave at its first paint: ours, or a bare one with one plot."""

import os
import sys
import tempfile

os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_DATA_HOME"] = tempfile.gettempdir() + "/none"
if not os.environ.get("DISPLAY"):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

if __name__ == "__main__":
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication, QMainWindow

    def leave(window, event):
        QTimer.singleShot(0, lambda: os._exit(0))

    if sys.argv.pop() == "ours":
        from trainsize_gui import launch, window

        window.Window.paintEvent = leave
        launch.main()
    else:
        import pyqtgraph

        app, bare = QApplication([]), type("Bare", (QMainWindow,), {"paintEvent": leave})
        shown = bare()
        shown.setCentralWidget(pyqtgraph.PlotWidget())
        shown.centralWidget().plot([1, 3, 2])
        shown.show()
        app.exec()
