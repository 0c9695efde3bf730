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
from trainsize_engine.models.preparation import Balance, Preparation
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
from trainsize_gui.widgets.fields import ChoiceField, Field, SwitchField, TextField
from trainsize_gui.widgets.form import Form, FormDialog

_BALANCES = {
    None: "Leave them as they are",
    Balance.OVERSAMPLE: "Repeat rare rows (oversample)",
    Balance.UNDERSAMPLE: "Drop common rows (undersample)",
    Balance.SMOTE: "Make up rare rows (SMOTE)",
}


def add_preparation(form: Form, when: Callable[[], object] | None = None) -> None:
    form.add(
        "preparation.balance",
        "Uneven classes",
        ChoiceField(_BALANCES),
        "Like all preparation, this touches training rows only.",
        when,
    )
    form.add(
        "preparation.noise",
        "Add noisy copies of rows",
        ChoiceField(
            {
                0.0: "No",
                **{v: f"Noise of {v:g} standard deviations" for v in (0.05, 0.1, 0.25, 0.5)},
            }
        ),
        "Numbers get random noise and classes stay. This seldom helps nearest neighbours.",
        when,
    )
    form.add(
        "preparation.images",
        "",
        SwitchField("Manufacture more images"),
        "Where the columns are pixels: turned, shifted and thickened copies.",
        when,
    )
    form.add(
        "preparation.tune",
        "",
        SwitchField("Search for the best parameters"),
        "A grid search within the training rows. Edit the values under a model's Set.",
        when,
    )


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
                ("preparation", Any, entry.preparation or Preparation()),
            ],
            frozen=True,
        )
        self.form = Form(draft())
        for parameter in model.parameters:
            grid = f" (a search tries {list_of(NUMBER).spell(parameter.grid)})" * bool(
                parameter.grid
            )
            typed = TextField(list_of(NUMBER), f"{parameter.default:g}{grid}")
            self.form.add(
                parameter.name, parameter.label, typed, "One value fixes it; several are searched."
            )
        own = self.form.add("own", "", SwitchField("Prepare its rows in its own way"), "")
        add_preparation(self.form, own.value)
        self._error = label(style="error")
        hint = label("Type several values, such as 1, 5, 20, to search them.", "hint")
        hint.setVisible(bool(model.parameters))
        apply = button("Apply", partial(self._finish, False))
        apply.setDefault(True)
        second = button("Add as a second entry", partial(self._finish, True))
        second.setToolTip(tip("Keep the model as it was too, so that the two are compared."))
        buttons = row(second, None, button("Cancel", self.reject), apply)
        self.setLayout(column(hint, self.form, self._error, None, buttons, margins=16, spacing=10))

    def _finish(self, is_second: bool) -> None:
        draft = self.form.settings()
        if draft is None:
            return
        values = {
            p.name: typed for p in self._model.parameters if (typed := getattr(draft, p.name))
        }
        try:
            entry = Entry(self._model.name, values, draft.preparation if draft.own else None)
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

    def edit(self, at: int) -> None:
        if self.dialog is not None:
            self.dialog.deleteLater()
        self.dialog = EntryDialog(self.lines[at].entry, self, partial(self._on_edited, at))
        self.dialog.open()

    def _on_edited(self, at: int, entry: Entry, is_second: bool) -> None:
        lines = [(line.entry, line.box.isChecked()) for line in self.lines]
        lines[at : at + 1] = [(lines[at][0], True)] * is_second + [(entry, True)]
        self._show(lines)
        self.changed.emit()

    def _show(self, lines: list[tuple[Entry, bool]]) -> None:
        clear(self._first)
        clear(self._rest)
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
            is_first = is_ticked or entry.model in DEFAULT_MODELS
            (self._first if is_first else self._rest).addWidget(frame(block))
