"""Controls that each hold one setting."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractListModel, QEvent, QSignalBlocker, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QListView,
    QPlainTextEdit,
    QWidget,
)

from trainsize_engine.core import words
from trainsize_engine.core.errors import require
from trainsize_engine.core.notation import Notation
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.models.registry import MODELS
from trainsize_engine.reading.readers.formats import SUFFIXES
from trainsize_engine.reading.table import Column
from trainsize_gui.widgets.basics import Fold, button, column, frame, menu_text, tip
from trainsize_gui.widgets.table_view import Index

Columns = Callable[[Dataset], Iterable[Column]]


class Field(QWidget):
    """`changed` is emitted for the user's changes only: with each key, if it `is_typed`."""

    changed = Signal()
    is_typed = False

    def __init__(self, control: QWidget, *more: QWidget) -> None:
        super().__init__()
        self.control = control
        self.setLayout(column(control, *more, spacing=4))
        self.setFocusProxy(control)

    def value(self) -> Any:
        """The setting. It raises InputError if what was typed is none."""
        raise NotImplementedError

    def set_value(self, value: Any) -> None:
        raise NotImplementedError

    def restore(self, value: Any) -> None:
        """As `set_value`, but nothing moves that need not."""
        self.set_value(value)

    def set_dataset(self, dataset: Dataset | None) -> None:
        """Offer what the open data has."""


class Combo(QComboBox):
    def __init__(self) -> None:
        super().__init__()
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMaxVisibleItems(16)
        self.setModel(QStringListModel(self))  # quick to fill with thousands of names

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the column must not change a setting


class _Edit(QLineEdit):
    """Undo and Redo are the window's, except for typing that has not been applied yet."""

    is_patient = False

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() is QEvent.Type.ShortcutOverride:
            is_history = event.key() in (Qt.Key.Key_Z, Qt.Key.Key_Y)
            is_history &= bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            if is_history and not (self.is_patient and self.isModified()):
                return False
        return super().event(event)


class TextField(Field):
    """With a placeholder, leaving it empty gives None. A `patient` one waits for Enter."""

    is_typed = True

    def __init__(self, spelling: Notation, placeholder: str = "", patient: bool = False) -> None:
        self.edit = _Edit(placeholderText=placeholder)
        self.edit.is_patient = patient
        super().__init__(self.edit)
        self._spelling = spelling
        if patient:
            self.edit.editingFinished.connect(self._on_finished)
        else:
            self.edit.textEdited.connect(self.changed)

    def value(self) -> Any:
        text = self.edit.text().strip()
        require(text or self.edit.placeholderText(), "Type a value here.")
        return self._spelling.parse(text) if text else None

    def set_value(self, value: Any) -> None:
        self.edit.setText("" if value is None else self._spelling.spell(value))

    def _on_finished(self) -> None:
        if self.edit.isModified():
            self.edit.setModified(False)
            self.changed.emit()


class ChoiceField(Field):
    def __init__(self, options: Mapping[Any, str]) -> None:
        self.combo = Combo()
        super().__init__(self.combo)
        self._values: list[Any] = []
        self.set_options(options)
        self.combo.activated.connect(self.changed)

    def set_options(self, options: Mapping[Any, str]) -> None:
        """The chosen value stays chosen if it is still offered."""
        kept = self.value()
        self._values = list(options)
        model = self.combo.model()
        assert isinstance(model, QStringListModel)
        model.setStringList([words.shortened(text, 80) for text in options.values()])
        self.combo.setCurrentIndex(0)
        if kept in self._values:
            self.set_value(kept)

    def value(self) -> Any:
        return self._values[self.combo.currentIndex()] if self._values else None

    def set_value(self, value: Any) -> None:
        if value not in self._values:
            self._values.append(value)
            self.combo.addItem(str(value))
        self.combo.setCurrentIndex(self._values.index(value))


class ColumnField(ChoiceField):
    """One column of the open table, or None under the name `nothing`."""

    def __init__(self, nothing: str, columns: Columns) -> None:
        super().__init__({None: nothing})
        self._nothing, self._columns = nothing, columns

    def set_dataset(self, dataset: Dataset | None) -> None:
        names = [c.name for c in self._columns(dataset)] if dataset else []
        self.set_options({None: self._nothing, **{name: name for name in names}})


class SwitchField(Field):
    def __init__(self, text: str) -> None:
        self.box = QCheckBox(menu_text(text))
        super().__init__(self.box)
        self.box.clicked.connect(self.changed)

    def value(self) -> bool:
        return self.box.isChecked()

    def set_value(self, value: Any) -> None:
        self.box.setChecked(value)


class ModelsField(Field):
    """Several models. Those that were not ticked when it was set are folded away."""

    def __init__(self) -> None:
        self.boxes = {name: QCheckBox(menu_text(model.label)) for name, model in MODELS.items()}
        self._first, self._rest = column(spacing=0), column(spacing=0)
        super().__init__(
            frame(column(self._first, Fold("More models", frame(self._rest)), spacing=0))
        )
        for box in self.boxes.values():
            box.clicked.connect(self.changed)

    def value(self) -> tuple[str, ...]:
        return tuple(key for key, box in self.boxes.items() if box.isChecked())

    def set_value(self, value: Any) -> None:
        for key, box in self.boxes.items():
            box.setChecked(key in value)
            (self._first if key in value else self._rest).addWidget(box)

    def restore(self, value: Any) -> None:
        for key, box in self.boxes.items():
            box.setChecked(key in value)


class _TickedNames(QAbstractListModel):
    """Unlike a list of items, it costs nothing for the names that are out of view."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.offered: list[str] = []
        self.ticked: set[str] = set()

    def show(self, offered: list[str], ticked: Iterable[str]) -> None:
        self.beginResetModel()
        self.offered, self.ticked = offered, set(ticked).intersection(offered)
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.offered)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        name = self.offered[index.row()]
        if role == Qt.ItemDataRole.CheckStateRole:
            return Qt.CheckState.Checked if name in self.ticked else Qt.CheckState.Unchecked
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(name)
        return name if role == Qt.ItemDataRole.DisplayRole else None

    def setData(self, index: Index, value: Any, role: int = 0) -> bool:  # noqa: N802
        self.ticked ^= {self.offered[index.row()]}
        self.dataChanged.emit(index, index)
        return True


class ColumnsField(Field):
    """Several columns of the open table, or None to let the program choose."""

    def __init__(self, columns: Columns) -> None:
        self.automatic = QCheckBox("Choose them for me")
        self.names = QListView(uniformItemSizes=True, layoutMode=QListView.LayoutMode.Batched)
        super().__init__(self.automatic, self.names)
        self._columns, self._model = columns, _TickedNames(self)
        self.names.setModel(self._model)
        self.names.setAccessibleName("Columns")
        self.names.setFixedHeight(130)
        self.names.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.automatic.toggled.connect(self.names.setHidden)
        self.automatic.clicked.connect(self.changed)
        self._model.dataChanged.connect(self.changed)

    def value(self) -> tuple[str, ...] | None:
        if self.automatic.isChecked():
            return None
        require(self._model.ticked, "Tick at least one column.")
        return tuple(name for name in self._model.offered if name in self._model.ticked)

    def set_value(self, value: Any) -> None:
        self.automatic.setChecked(value is None)
        self.tick(value or ())

    def set_dataset(self, dataset: Dataset | None) -> None:
        offered = [c.name for c in self._columns(dataset)] if dataset else []
        if offered != self._model.offered:
            self._model.show(offered, self._model.ticked)
            if not self._model.ticked:
                self.automatic.setChecked(True)

    def tick(self, names: Iterable[str]) -> None:
        self._model.show(self._model.offered, names)


class LinesField(Field):
    is_typed = True

    def __init__(self, spelling: Notation) -> None:
        self.edit = QPlainTextEdit(tabChangesFocus=True)
        super().__init__(self.edit)
        self._spelling = spelling
        self.edit.setFixedHeight(110)
        self.edit.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.edit.textChanged.connect(self.changed)

    def value(self) -> Any:
        return self._spelling.parse(self.edit.toPlainText())

    def set_value(self, value: Any) -> None:
        with QSignalBlocker(self.edit):
            self.edit.setPlainText(self._spelling.spell(value))


class FileField(Field):
    def __init__(self) -> None:
        self.button = button("", self._choose)
        super().__init__(self.button)
        self._path: str | None = None

    def value(self) -> str | None:
        return self._path

    def set_value(self, value: Any) -> None:
        self._path = value
        name = words.shortened(Path(value).name, 30) if value else "Choose a file…"
        self.button.setText(menu_text(name))

    def _choose(self) -> None:
        if path := ask_for_table(self, "Choose a table", Path(self._path or "").parent):
            self.set_value(str(path))
            self.changed.emit()


def ask_for_table(parent: QWidget, title: str, folder: Path, also: str = "") -> Path | None:
    kinds = f"Tables ({' '.join('*' + suffix for suffix in SUFFIXES)}{also});;All files (*)"
    name, _ = QFileDialog.getOpenFileName(parent, title, str(folder), kinds)
    return Path(name) if name else None


def ask_for_folder(parent: QWidget, start: Path) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, "Choose a folder of pictures", str(start))
    return Path(name) if name else None
