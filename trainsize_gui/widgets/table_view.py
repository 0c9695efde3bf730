"""Show tables."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from trainsize_engine.cards.card import CardTable
from trainsize_engine.cards.chart import ACCENT
from trainsize_gui import theme
from trainsize_gui.widgets.basics import tip

Index = QModelIndex | QPersistentModelIndex
ROW_HEIGHT = 23
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_TEXT, _ALIGNMENT, _TIP = (
    int(role)
    for role in (
        Qt.ItemDataRole.DisplayRole,
        Qt.ItemDataRole.TextAlignmentRole,
        Qt.ItemDataRole.ToolTipRole,
    )
)


class TextModel(QAbstractTableModel):
    """Cells of plain text, which subclasses supply as they come into view."""

    def __init__(self) -> None:
        super().__init__()
        self._headers: list[str] = []
        self._right: list[bool] = []
        self._rows = 0

    def text(self, row: int, column: int) -> str:
        raise NotImplementedError

    def look(self, row: int, column: int, role: int) -> Any:
        """Colours and the like."""

    def lay_out(self, headers: list[str], right_aligned: list[bool], rows: int) -> None:
        """Announce new contents. The view keeps its place if the shape is the same."""
        if (headers, rows) == (self._headers, self._rows):
            self._right = right_aligned
            self.dataChanged.emit(self.index(0, 0), self.index(rows - 1, len(headers) - 1))
            return
        self.beginResetModel()
        self._headers, self._right, self._rows = headers, right_aligned, rows
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return self._rows

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self._headers)

    def data(self, index: Index, role: int = _TEXT) -> Any:
        if role == _TEXT:
            return self.text(index.row(), index.column())[:300].replace("\n", " ")
        if role == _ALIGNMENT:
            return _RIGHT if self._right[index.column()] else _LEFT
        if role == _TIP:
            return tip(self.text(index.row(), index.column())[:1000])
        return self.look(index.row(), index.column(), role)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _TEXT) -> Any:
        if orientation is Qt.Orientation.Vertical:
            return f"{section + 1:,}" if role == _TEXT else _RIGHT if role == _ALIGNMENT else None
        if role == _ALIGNMENT:
            return _RIGHT if self._right[section] else _LEFT
        if role == _TIP:
            return tip(self._headers[section])
        return self._headers[section] if role == _TEXT else None


class PlainTable(QTableView):
    def __init__(self, model: TextModel, name: str) -> None:
        super().__init__()
        model.setParent(self)
        self.setModel(model)
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.horizontalHeader().setFixedHeight(ROW_HEIGHT + 1)
        self.verticalHeader().setMinimumSectionSize(ROW_HEIGHT)
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().hide()

    def text_width(self, texts: list[str], most: int = 420) -> int:
        longest = sorted(texts, key=len)[-3:]
        return min(max(map(self.fontMetrics().horizontalAdvance, longest), default=0) + 24, most)


class _CardModel(TextModel):
    table = CardTable((), ())

    def text(self, row: int, column: int) -> str:
        return str(self.table.rows[row][column])

    def look(self, row: int, column: int, role: int) -> Any:
        if role == Qt.ItemDataRole.BackgroundRole and self.table.shades:
            return theme.colour(ACCENT, 0.45 * self.table.shades[row][column])
        return None


class CardTableView(PlainTable):
    """As tall as its rows, up to a limit."""

    natural_width = 0

    def __init__(self) -> None:
        self._model = _CardModel()
        super().__init__(self._model, "Table")

    def show_table(self, table: CardTable, most_rows: int) -> None:
        self._model.table = table
        columns = range(len(table.headers))
        self._model.lay_out(
            list(table.headers), list(map(table.is_numeric, columns)), len(table.rows)
        )
        self.setAlternatingRowColors(len(table.rows) > 5 and not table.shades)
        sample = (*table.rows[:60], *table.rows[-3:])
        widths = [
            self.text_width([table.headers[at], *(str(r[at]) for r in sample)], 560)
            for at in columns
        ]
        if table.shades:
            widths[1:] = [max(width, 84 if len(widths) < 9 else 0) for width in widths[1:]]
        for at, width in enumerate(widths):
            self.setColumnWidth(at, width)
        self.natural_width = sum(widths) + 12 * (len(table.rows) > most_rows)
        self._height = (min(len(table.rows), most_rows) + 1) * ROW_HEIGHT + 2
        self.updateGeometries()

    def updateGeometries(self) -> None:  # noqa: N802
        super().updateGeometries()
        if self.natural_width:
            self.setFixedHeight(self._height + 12 * (self.natural_width > self.width()))
