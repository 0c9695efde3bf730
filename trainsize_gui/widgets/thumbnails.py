"""A data set's pictures, small and side by side. Only those in view are ever decoded."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QSize, Qt
from PySide6.QtGui import QPixmap, QPixmapCache
from PySide6.QtWidgets import QListView

from trainsize_engine.core.arrays import Ints
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.reading.pictures import THUMBNAIL_SIDE
from trainsize_engine.reading.table import Column, Kind, Table
from trainsize_gui.widgets.basics import tip
from trainsize_gui.widgets.table_view import Index

_CELL = QSize(THUMBNAIL_SIDE + 34, THUMBNAIL_SIDE + 42)


def picture_input(dataset: Dataset) -> Column | None:
    return next((column for column in dataset.contents if column.kind is Kind.PICTURE), None)


class _Model(QAbstractListModel):
    table: Table
    pictures: Column
    rows: Ints = np.zeros(0, int)
    remarks: Sequence[str] = ()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        row = int(self.rows[index.row()])
        name = self.pictures.cell(row)
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{self.remarks[index.row()]}\n{name.rpartition('/')[2]}"
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(f"Row {row + 1:,}: {name}. {self.remarks[index.row()]}")
        if role == Qt.ItemDataRole.SizeHintRole:
            return _CELL
        return self._picture(row) if role == Qt.ItemDataRole.DecorationRole else None

    def _picture(self, row: int) -> QPixmap | None:
        store, labels, code = self.table.pictures, self.pictures.labels, self.pictures.values[row]
        if store is None or labels is None or code < 0:
            return None
        picture, checksum = QPixmap(), labels[code].as_py()
        if not QPixmapCache.find(checksum, picture):
            picture.loadFromData(store.thumbnail(checksum), "JPEG")
            if not picture.isNull():
                picture = picture.scaled(
                    THUMBNAIL_SIDE, THUMBNAIL_SIDE, Qt.AspectRatioMode.KeepAspectRatio
                )
            QPixmapCache.insert(checksum, picture)
        return picture


class Thumbnails(QListView):
    def __init__(self) -> None:
        super().__init__(uniformItemSizes=True, layoutMode=QListView.LayoutMode.Batched)
        self._model = _Model(self)
        self.setModel(self._model)
        self.setAccessibleName("Pictures")
        self.setViewMode(QListView.ViewMode.IconMode)
        self.setMovement(QListView.Movement.Static)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setGridSize(_CELL)

    def show_dataset(
        self, dataset: Dataset, rows: Ints | None = None, remarks: Sequence[str] = ()
    ) -> None:
        """Of a whole data set, the classes take turns, so that the first screen shows them all."""
        pictures, classes = picture_input(dataset), dataset.classes
        assert pictures is not None
        codes = classes.codes if classes else np.full(dataset.table.rows, -1)
        if rows is None:
            by_class = np.argsort(codes, kind="stable")
            turns = np.arange(len(codes)) - np.searchsorted(codes[by_class], codes[by_class])
            rows = by_class[np.argsort(turns, kind="stable")]
        names = np.array([*(classes.names if classes else ()), ""], object)
        self.show_pictures(dataset.table, pictures, rows, remarks or names[codes[rows]].tolist())

    def show_pictures(
        self, table: Table, pictures: Column, rows: Ints, remarks: Sequence[str]
    ) -> None:
        self._model.beginResetModel()
        self._model.table, self._model.pictures = table, pictures
        self._model.rows, self._model.remarks = rows, remarks
        self._model.endResetModel()
