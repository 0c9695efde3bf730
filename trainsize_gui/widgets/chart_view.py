"""Draw a chart live with pyqtgraph."""

import pickle

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QGraphicsPathItem, QSizePolicy

from trainsize_engine.cards import chart as charts
from trainsize_engine.cards.chart import Chart, Series, Style
from trainsize_engine.core import words
from trainsize_engine.core.arrays import Floats
from trainsize_gui import theme

_WIDTHS = {Style.LINE: 2, Style.JOINED_DOTS: 2, Style.DASHED: 1.6}
_FRAME_HEIGHT = 46  # above and below the plot
_MOST_DOTS = 400  # more than fit side by side


class ChartView(pg.PlotWidget):  # type: ignore[misc]
    """Labels are painted over the plot as plain text, since pyqtgraph's own take HTML."""

    cell_chosen = Signal(int, int)  # of a heat map: the line from the top, and the column
    _chart: Chart | None = None
    _pointer: QPointF | None = None
    _drawn = b""  # the chart and its colours as bytes, to tell when nothing has changed

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.setAntialiasing(True)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        self.plotItem.hideButtons()
        self.plotItem.setMouseEnabled(False, False)
        self.plotItem.disableAutoRange()

    def sizeHint(self) -> QSize:
        return QSize(300, self.minimumHeight())

    def show_chart(self, chart: Chart) -> None:
        drawing = pickle.dumps((chart, theme.current()))
        if drawing == self._drawn:
            return
        self._chart, self._drawn = chart, drawing
        height = 85 + 26 * len(chart.y.names) if chart.y.names else 270 if chart.x.percent else 190
        if chart.is_square:
            height = (
                330 if chart.heat is None else int(np.clip(50 + 15 * len(chart.heat), 300, 620))
            )
        self.setMinimumHeight(height)
        self.setBackground(theme.current().surface)
        self.plotItem.clear()
        self._lay_out()
        for series in chart.series:
            self._add(chart, series)
        if chart.heat is not None:
            tints = np.full((*chart.heat.shape, 4), theme.colour(charts.ACCENT).getRgb(), np.uint8)
            tints[..., 3] = 255 * chart.heat
            cells = pg.ImageItem(tints, axisOrder="row-major", levels=(0, 255))
            cells.setPos(-0.5, -0.5)
            self.plotItem.addItem(cells)

    def reading(self, position: QPointF) -> tuple[QPointF, str] | None:
        """The point nearest to a position, and what it says."""
        chart, best = self._chart, None
        if chart is None:
            return None
        if chart.heat is not None and (cell := self._cell_at(position)):
            (across, up), middle = cell, self._pixels(*np.array([cell], float).T)
            text = (
                f"{chart.heat[up, across] ** 2:.1%} of {chart.y.names[up]}\ntaken for "
                f"{chart.y.names[-1 - across]}"
            )
            return QPointF(middle[0][0], middle[1][0]), text
        for series in chart.series:
            x, y = self._pixels(chart.x.place(series.x), chart.y.place(series.y))
            distances = np.nan_to_num(np.hypot(x - position.x(), y - position.y()), nan=np.inf)
            if len(distances) and distances.min() < (best[0] if best else 40):
                at = int(distances.argmin())
                text = (
                    f"{words.shortened(series.label, 40)}: {chart.y.spell(series.y[at], 4)}\n"
                    f"{chart.x.label}: {chart.x.spell(series.x[at])}"
                )
                best = distances[at], QPointF(x[at], y[at]), text
        return best and best[1:]

    def _cell_at(self, position: QPointF) -> tuple[int, int] | None:
        if not self._area().adjusted(1, 1, -1, -1).contains(position):
            return None
        place = self.plotItem.vb.mapSceneToView(position)
        return round(place.x()), round(place.y())

    def _lay_out(self) -> None:
        chart, colours, metrics = self._chart, theme.current(), self.fontMetrics()
        assert chart is not None
        sides = [metrics.horizontalAdvance(self._short(m.label)) for m in chart.side_labels()]
        room = self.height() - _FRAME_HEIGHT
        across = room if chart.is_square else self.width() - 180
        x_ticks, y_ticks = chart.ticks(
            max(across // (50 if chart.is_square else 75), 3),
            int(np.clip(self.height() // (50 if chart.is_square else 30), 4, 9)),
            room // 14,
        )
        y_ticks = [(at, self._short(text)) for at, text in y_ticks]
        for side, ticks in (("left", y_ticks), ("bottom", x_ticks)):
            axis = self.plotItem.getAxis(side)
            axis.setTicks([ticks])
            axis.setPen(colours.edge)
            axis.setTextPen(colours.muted)
            # A label may reach this many pixels past the end of its axis.
            axis.setStyle(tickLength=4, hideOverlappingLabels=40, tickTextOffset=3)
        widest = max((metrics.horizontalAdvance(text) for _, text in y_ticks), default=0)
        left, right = widest + (34 if chart.y.label else 14), max(sides, default=8) + 14
        right = max(right, self.width() - left - room) if chart.is_square else right
        self.plotItem.layout.setContentsMargins(0, 6, right, 0)
        self.plotItem.getAxis("left").setWidth(left)
        self.plotItem.getAxis("bottom").setHeight(40)
        self.plotItem.setRange(xRange=chart.x_range(), yRange=chart.y_range(), padding=0)
        self._grid = [at for at, _ in y_ticks if chart.heat is None]

    def _add(self, chart: Chart, series: Series) -> None:
        x, y = chart.x.place(series.x), chart.y.place(series.y)
        if series.low is not None and series.high is not None and len(x) > 1:
            edge = chart.y.place(np.concatenate([series.low, series.high[::-1]]))
            band = QGraphicsPathItem(pg.arrayToQPath(np.concatenate([x, x[::-1]]), edge))
            band.setPen(pg.mkPen(None))
            band.setBrush(theme.colour(series.colour, 0.14))
            band.setZValue(-1)
            self.plotItem.addItem(band)
        if series.style in _WIDTHS:
            pen = pg.mkPen(theme.colour(series.colour), width=_WIDTHS[series.style])
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
            if series.style is Style.DASHED:
                pen.setDashPattern([3, 3])
            self.plotItem.addItem(pg.PlotCurveItem(x, y, pen=pen, antialias=True, connect="finite"))
        if series.style in (Style.DOTS, Style.JOINED_DOTS):
            is_cloud = series.style is Style.DOTS and len(x) > 1
            shown = slice(None, None, len(x) // _MOST_DOTS + 1)
            known = np.isfinite(x[shown] + y[shown])
            dots = pg.ScatterPlotItem(
                x[shown][known],
                y[shown][known],
                size=5.5 if len(x) > 1 else 10,
                pen=None,
                brush=theme.colour(series.colour, 0.6 if is_cloud else 1),
            )
            self.plotItem.addItem(dots)

    def _short(self, text: str) -> str:
        room = max(self.width() // 4, 90)
        return str(
            self.fontMetrics().elidedText(" ".join(text.split()), Qt.TextElideMode.ElideRight, room)
        )

    def _area(self) -> QRectF:
        return QRectF(self.plotItem.vb.sceneBoundingRect())

    def _pixels(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        (x0, x1), (y0, y1) = self.plotItem.vb.viewRange()
        area = self._area()
        return (
            area.left() + (x - x0) / (x1 - x0) * area.width(),
            area.bottom() - (y - y0) / (y1 - y0) * area.height(),
        )

    def drawBackground(self, painter: QPainter, exposed: QRectF) -> None:  # noqa: N802
        super().drawBackground(painter, exposed)
        if self._chart is not None:
            area = self._area()
            painter.setPen(pg.mkPen(theme.current().line, width=0.7))
            for y in self._pixels(np.zeros(1), np.array(self._grid))[1]:
                painter.drawLine(
                    QPointF(area.left(), int(y) + 0.5), QPointF(area.right(), int(y) + 0.5)
                )

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        chart = self._chart
        if chart is None:
            return
        painter.setFont(self.font())
        self._paint_titles(painter, chart)
        self._paint_marks(painter, chart)
        area, sides = self._area(), chart.side_labels()
        wanted = self._pixels(np.zeros(1), np.array([mark.at for mark in sides]))[1]
        heights = charts.spread_out(list(wanted), 15, area.top() + 4, area.bottom() - 4)
        for mark, y in zip(sides, heights, strict=True):
            painter.setPen(theme.colour(mark.colour))
            painter.drawText(QPointF(area.right() + 8, y + 4), self._short(mark.label))
        if self._pointer is not None and (reading := self.reading(self._pointer)):
            self._paint_reading(painter, *reading)

    def _paint_titles(self, painter: QPainter, chart: Chart) -> None:
        area, centred = self._area(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip
        painter.setPen(theme.colour(charts.MUTED))
        painter.drawText(
            QRectF(area.left(), area.bottom() + 23, area.width(), 16), centred, chart.x.label
        )
        painter.save()
        painter.translate(0, area.bottom())
        painter.rotate(-90)
        painter.drawText(QRectF(0, 0, area.height(), 16), centred, chart.y.label)
        painter.restore()

    def _paint_marks(self, painter: QPainter, chart: Chart) -> None:
        area = self._area()
        xs, ys = self._pixels(
            chart.x.place([mark.at for mark in chart.marks]),
            chart.y.place([level.at for level in chart.drawn_levels]),
        )
        lines = [
            (m, (int(x) + 0.5, area.top()), (int(x) + 0.5, area.bottom()))
            for m, x in zip(chart.marks, xs, strict=True)
        ]
        lines += [
            (m, (area.left(), int(y) + 0.5), (area.right(), int(y) + 0.5))
            for m, y in zip(chart.drawn_levels, ys, strict=True)
        ]
        for mark, start, end in lines:
            painter.setPen(pg.mkPen(theme.colour(mark.colour), dash=[4, 3]))
            painter.drawLine(QPointF(*start), QPointF(*end))
        widths = [self.fontMetrics().horizontalAdvance(mark.label) + 10 for mark in chart.marks]
        places = charts.stack_labels(list(xs), widths, area.left(), self.width())
        floor = min([area.bottom(), *(y for y in ys if y > area.bottom() - 40)])
        backing = QColor(theme.current().surface)
        backing.setAlphaF(0.8)
        for mark, width, (left, level) in zip(chart.marks, widths, places, strict=True):
            box = QRectF(left + 2, floor - 19 - 16 * level, width - 4, 16)
            painter.fillRect(box, backing)
            painter.setPen(theme.colour(mark.colour))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, mark.label)

    def _paint_reading(self, painter: QPainter, point: QPointF, text: str) -> None:
        colours = theme.current()
        size = self.fontMetrics().size(0, text) + QSize(16, 10)
        left = np.clip(point.x() - size.width() / 2, 0, self.width() - size.width() - 1)
        above = point.y() - size.height() - 10
        box = QRectF(QPointF(left, above if above > 0 else point.y() + 10), size)
        painter.setPen(pg.mkPen(colours.ink, width=1.5))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(point, 5, 5)
        painter.setPen(pg.mkPen(colours.edge))
        painter.setBrush(QColor(colours.surface))
        painter.drawRoundedRect(box, 5, 5)
        painter.setPen(QColor(colours.ink))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        self.viewport().update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (
            self._chart
            and self._chart.heat is not None
            and (cell := self._cell_at(event.position()))
        ):
            self.cell_chosen.emit(len(self._chart.heat) - 1 - cell[1], cell[0])

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.viewport().update()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if self._chart is not None:
            self.show_chart(self._chart)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the page scrolls instead

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self._chart is not None:
            self._lay_out()
