"""A column of fields that edits one frozen settings object."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, Signal
from PySide6.QtWidgets import QDialog, QLabel, QWidget

from trainsize_engine.core.errors import InputError
from trainsize_engine.core.settings import suited, value_at, with_values
from trainsize_engine.dataset.dataset import Dataset
from trainsize_gui.widgets.basics import Fold, column, frame, label, tip
from trainsize_gui.widgets.fields import Field, SwitchField

F = TypeVar("F", bound=Field)


@dataclass(frozen=True)
class _Entry:
    paths: list[str]
    field: Field
    block: QWidget
    error: QLabel
    fold: Fold | None
    when: Callable[[], object] | None
    title: str


@dataclass(frozen=True)
class Edit:
    """The user's change to one field, from one valid value to another."""

    path: str
    title: str
    before: Any
    after: Any
    is_typed: bool


class Form(QWidget):
    changed = Signal(str)  # the path of the setting
    revised = Signal(object)  # an Edit

    def __init__(self, defaults: Any) -> None:
        super().__init__()
        self._defaults = self._suited = defaults
        self._entries: dict[str, _Entry] = {}
        self._into = column(spacing=9)
        self._fold: Fold | None = None
        self._edits: dict[str, int] = {}
        self._values: dict[str, Any] = {}  # each field's last valid one
        self.shows_meanings = self.follows_data = False
        self.setLayout(self._into)

    def add(
        self,
        paths: str,
        title: str,
        field: F,
        meaning: str,
        when: Callable[[], object] | None = None,
    ) -> F:
        """Add a field for the settings at `paths`, if any, shown only `when` it matters.

        Its one-line meaning is a tooltip, and stands under the field inside a fold.
        """
        heading, error = label(title, "muted"), label(style="error")
        hint = label(meaning, "hint")
        block = frame(column(heading, field, error, hint, spacing=4))
        heading.setVisible(bool(title))
        hint.setVisible(bool(meaning) and (self.shows_meanings or self._fold is not None))
        error.hide()
        block.setToolTip(tip(meaning))
        if title:
            field.control.setAccessibleName(title)
        field.control.setAccessibleDescription(meaning)
        path = paths.partition(" ")[0]
        name = field.box.text() if isinstance(field, SwitchField) else title
        self._entries[path] = _Entry(paths.split(), field, block, error, self._fold, when, name)
        self._into.addWidget(block)
        if path:
            self._set(path, value_at(self._defaults, path))
        field.changed.connect(lambda: self._on_change(path))
        self.refresh()
        return field

    @contextmanager
    def fold(self, title: str) -> Iterator[None]:
        """With no title, the fields stand in the open."""
        if not title:
            yield
            return
        outer, self._into = self._into, column(spacing=9, margins=(0, 2, 0, 6))
        self._fold = Fold(title, frame(self._into))
        outer.addWidget(self._fold)
        yield
        self._into, self._fold = outer, None

    def field(self, path: str) -> Any:
        return self._entries[path].field

    def value(self, path: str) -> Any:
        return self.field(path).value() if path in self._entries else value_at(self._defaults, path)

    def show_only(self, path: str, when: Callable[[], object]) -> None:
        self._entries[path] = replace(self._entries[path], when=when)

    def settings(self) -> Any:
        """The settings as they stand, or None with the fault shown beside its field."""
        values: dict[str, Any] = {}
        for entry in self._entries.values():
            entry.error.hide()
        try:
            for path, entry in self._entries.items():
                try:
                    if path and (entry.when is None or entry.when()):
                        values |= dict.fromkeys(entry.paths, entry.field.value())
                except InputError as error:
                    raise InputError(str(error), path) from error
            return with_values(self._defaults, values)
        except InputError as error:
            if not self.show_error(error):
                self.show_error(InputError(str(error), next(iter(self._entries))))
            return None

    def show_settings(self, settings: Any) -> None:
        for path, entry in self._entries.items():
            if path:
                self._set(path, value_at(settings, path))
            entry.error.hide()
        self.refresh()

    def show_error(self, error: InputError) -> bool:
        """Show an error beside the field that it names, if that is here."""
        named = [path for path in self._entries if f".{path}".endswith(f".{error.field}")]
        # Two parts of the settings can have a field of one name; prefer the one edited last.
        named.sort(key=lambda path: -self._edits.get(path, 0))
        for entry in (self._entries[path] for path in named[:1]):
            entry.error.setText(str(error))
            entry.error.show()
            if entry.fold:
                entry.fold.heading.setChecked(True)
        return bool(named)

    def reset(self) -> None:
        self.show_settings(self._suited)

    def set_dataset(self, dataset: Dataset | None) -> None:
        """If it `follows_data`, a field that stood at its default moves to the one that suits."""
        for entry in self._entries.values():
            entry.field.set_dataset(dataset)
        before, self._suited = (
            self._suited,
            suited(self._defaults, dataset) if self.follows_data else self._defaults,
        )
        for path, entry in self._entries.items() if before != self._suited else ():
            old, new = (value_at(each, path) if path else None for each in (before, self._suited))
            if old != new and sorted(entry.field.value(), key=str) == sorted(old or (), key=str):
                self._set(path, new)
        self.refresh()

    def refresh(self) -> None:
        for entry in self._entries.values():
            if entry.when:
                entry.block.setVisible(bool(entry.when()))

    def put(self, path: str, value: Any) -> None:
        """As if the user had chosen it, and in view."""
        self.field(path).restore(value)
        self._values[path] = self.field(path).value()
        if fold := self._entries[path].fold:
            fold.heading.setChecked(True)
        self._on_change(path)

    def _set(self, path: str, value: Any) -> None:
        self.field(path).set_value(value)
        with suppress(InputError):
            self._values[path] = self.field(path).value()

    def _on_change(self, path: str) -> None:
        entry = self._entries[path]
        with suppress(InputError):
            if path and (value := entry.field.value()) != (before := self._values.get(path)):
                self._values[path] = value
                self.revised.emit(Edit(path, entry.title, before, value, entry.field.is_typed))
        self._edits[path] = max(self._edits.values(), default=0) + 1
        self.refresh()
        self.changed.emit(path)


class FormDialog(QDialog):
    """It grows when a message appears under a field."""

    def event(self, event: QEvent) -> bool:
        is_handled = super().event(event)
        if event.type() is QEvent.Type.LayoutRequest:
            self.setMinimumHeight(max(self.heightForWidth(self.width()), 0))
        return is_handled
