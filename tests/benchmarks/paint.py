"""Start a window and leave at its first paint: ours, or a bare one with one plot."""

import os
import sys

if __name__ == "__main__":
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication, QMainWindow

    def leave_at_first_paint(app):
        window = next(w for w in app.topLevelWidgets() if isinstance(w, QMainWindow))
        while not window.windowHandle().isExposed():
            app.processEvents()
        window.repaint()
        os._exit(0)

    QApplication.exec = leave_at_first_paint
    QTimer.singleShot = lambda *_: None  # ours would start its workers, which come after the paint
    if sys.argv.pop() == "ours":
        from trainsize_gui.launch import main

        main()
    else:
        import pyqtgraph

        app, bare = QApplication([]), QMainWindow()
        bare.setCentralWidget(pyqtgraph.PlotWidget())
        bare.centralWidget().plot([1, 3, 2])
        bare.show()
        app.exec()
