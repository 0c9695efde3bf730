"""A bar for each class."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from trainsize_engine.cards.chart import ACCENT, INK, MUTED
from trainsize_engine.dataset.dataset import Classes
from trainsize_gui import theme

_ROW = 21


class ClassBars(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._bars: list[tuple[str, int, str]] = []

    def show_classes(self, classes: Classes | None) -> None:
        pairs = zip(classes.names, classes.counts.tolist(), strict=True) if classes else ()
        total = classes.counts.sum() if classes else 0
        self._bars = [(name, rows, f"{rows:,} ({rows / total:.0%})") for name, rows in pairs]
        self.setFixedHeight(_ROW * len(self._bars))
        self.setAccessibleName("Classes: " + ", ".join(f"{n} {text}" for n, _, text in self._bars))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._bars:
            return
        metrics, middle = self.fontMetrics(), Qt.AlignmentFlag.AlignVCenter
        left = min(max(metrics.horizontalAdvance(name) for name, _, _ in self._bars), 110)
        right = max(metrics.horizontalAdvance(text) for _, _, text in self._bars)
        room, largest = self.width() - left - right - 18, max(rows for _, rows, _ in self._bars)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for at, (name, rows, text) in enumerate(self._bars):
                top, length = at * _ROW, max(room * rows / largest, 2)
                short = metrics.elidedText(
                    " ".join(name.split()), Qt.TextElideMode.ElideRight, left + 1
                )
                painter.setPen(theme.colour(INK))
                painter.drawText(QRectF(0, top, left + 4, _ROW), middle, short)
                painter.setPen(theme.colour(MUTED))
                painter.drawText(QRectF(left + 14 + length, top, right + 4, _ROW), middle, text)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.colour(ACCENT, 0.8))
                painter.drawRoundedRect(QRectF(left + 8, top + 4, length, _ROW - 8), 2, 2)
