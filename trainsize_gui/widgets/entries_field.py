"""Tick the models to compare, and set each one's parameters and preparation."""

from collections.abc import Callable
from dataclasses import dataclass, field, make_dataclass
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QSizePolicy, QWidget

from trainsize_engine.core import words
from trainsize_engine.core.errors import InputError
from trainsize_engine.core.notation import NUMBER, list_of
from trainsize_engine.models.entries import Entry
from trainsize_engine.models.preparation import Preparation
from trainsize_engine.models.registry import DEFAULT_MODELS, MODELS
from trainsize_gui.widgets.basics import (
    Fold,
    button,
    clear,
    column,
    frame,
    label,
    menu_text,
    row,
    tip,
)
from trainsize_gui.widgets.fields import Field, SwitchField, TextField
from trainsize_gui.widgets.form import Form, FormDialog
from trainsize_gui.widgets.settings_form import add_settings


class EntryDialog(FormDialog):
    def __init__(self, entry: Entry, parent: QWidget, done: Callable[[Entry, bool], None]) -> None:
        super().__init__(parent)
        model = MODELS[entry.model]
        self._model, self._done = model, done
        self.setWindowTitle(model.label)
        self.setMinimumWidth(400)
        fields = [(p.name, Any, entry.values.get(p.name)) for p in model.parameters]
        draft = make_dataclass(
            "Draft",
            [
                *fields,
                ("own", bool, entry.preparation is not None),
            ],
            frozen=True,
        )
        self.form = Form(draft())
        self.form.shows_meanings = True
        for parameter in model.parameters:
            tried = list_of(NUMBER).spell(parameter.grid)
            grid = f" (a search tries {tried})" if tried else ""
            usual = f"{parameter.default:g}" if parameter.default else "Automatic"
            typed = TextField(list_of(NUMBER), f"{usual}{grid}")
            self.form.add(parameter.name, parameter.label, typed, parameter.meaning)
        own = self.form.add("own", "", SwitchField("Prepare its rows in its own way"), "")
        self.preparation = Form(entry.preparation or Preparation())
        add_settings(self.preparation, Preparation(), folded=False)
        self.preparation.setVisible(own.value())
        own.changed.connect(lambda: self.preparation.setVisible(own.value()))
        self._error = label(style="error")
        hint = label("Type several values, such as 1, 5, 20, to search them.", "hint")
        hint.setVisible(bool(model.parameters))
        apply = button("Apply", partial(self._finish, False))
        apply.setDefault(True)
        second = button("Add as a second entry", partial(self._finish, True))
        second.setToolTip(tip("Keep the model as it was too, so that the two are compared."))
        buttons = row(second, None, button("Cancel", self.reject), apply)
        self.setLayout(
            column(
                hint,
                self.form,
                self.preparation,
                self._error,
                None,
                buttons,
                margins=16,
                spacing=10,
            )
        )

    def _finish(self, is_second: bool) -> None:
        draft = self.form.settings()
        if draft is None:
            return
        values = {
            p.name: typed for p in self._model.parameters if (typed := getattr(draft, p.name))
        }
        try:
            entry = Entry(
                self._model.name, values, self.preparation.settings() if draft.own else None
            )
        except InputError as error:
            if not self.form.show_error(error):
                self._error.setText(str(error))
            return
        self.accept()
        self._done(entry, is_second)


@dataclass
class _Line:
    entry: Entry
    box: QCheckBox = field(default_factory=QCheckBox)


class EntriesField(Field):
    def __init__(self) -> None:
        self._first, self._rest = column(spacing=0), column(spacing=0)
        super().__init__(
            frame(column(self._first, Fold("More models", frame(self._rest)), spacing=0))
        )
        self.lines: list[_Line] = []
        self.dialog: EntryDialog | None = None

    @property
    def boxes(self) -> dict[str, QCheckBox]:
        return {line.entry.key: line.box for line in self.lines}

    def value(self) -> tuple[Entry, ...]:
        return tuple(
            {line.entry.key: line.entry for line in self.lines if line.box.isChecked()}.values()
        )

    def set_value(self, value: Any) -> None:
        entered = {entry.model for entry in value}
        rest = [Entry(name) for name in MODELS if name not in entered]
        self._show([(entry, True) for entry in value] + [(entry, False) for entry in rest])

    def restore(self, value: Any) -> None:
        if all(entry.key in self.boxes for entry in value):
            for line in self.lines:
                line.box.setChecked(line.entry in value)
        else:
            self.set_value(value)

    def edit(self, at: int) -> None:
        if self.dialog is not None:
            self.dialog.deleteLater()
        self.dialog = EntryDialog(self.lines[at].entry, self, partial(self._on_edited, at))
        self.dialog.open()

    def _on_edited(self, at: int, entry: Entry, is_second: bool) -> None:
        lines = [(line.entry, line.box.isChecked()) for line in self.lines]
        lines[at : at + 1] = [(lines[at][0], True), (entry, True)] if is_second else [(entry, True)]
        self._show(lines)
        self.changed.emit()

    def _show(self, lines: list[tuple[Entry, bool]]) -> None:
        clear(self._first)
        clear(self._rest)
        is_for_contents = any(is_ticked and MODELS[entry.model].needs for entry, is_ticked in lines)
        self.lines = [_Line(entry) for entry, _ in lines]
        for at, (line, (entry, is_ticked)) in enumerate(zip(self.lines, lines, strict=True)):
            name = MODELS[entry.model].label
            line.box.setText(menu_text(name))
            line.box.setAccessibleName(entry.label)
            line.box.setChecked(is_ticked)
            line.box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            line.box.clicked.connect(self.changed)
            more = button("Set…", partial(self.edit, at), "link")
            more.setAccessibleName(f"Set up {entry.label}")
            heading = row(line.box, more)
            heading.setStretch(0, 1)
            block = column(heading, spacing=0)
            if remark := entry.label.removeprefix(name).strip(" ()"):
                block.addLayout(
                    row(label(words.capitalised(remark), "hint"), margins=(24, 0, 0, 2))
                )
            is_first = is_ticked or (entry.model in DEFAULT_MODELS and not is_for_contents)
            (self._first if is_first else self._rest).addWidget(frame(block))
