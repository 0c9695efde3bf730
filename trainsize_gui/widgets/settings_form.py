"""Build a form from the declarations of its settings."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from itertools import groupby

from trainsize_engine.core.notation import PERCENT
from trainsize_engine.core.settings import Setting, declared
from trainsize_gui.widgets import fields
from trainsize_gui.widgets.form import Form
from trainsize_gui.widgets.image_preview import ImagePreview


def add_settings(
    form: Form,
    settings: object,
    without: Collection[str] = (),
    patient: bool = False,
    folded: bool = True,
    special: Mapping[str, Callable[[], fields.Field]] | None = None,
) -> None:
    """Ordinary fields come first, and then each fold. A `patient` one waits for Enter.

    `special` makes the controls that themselves hold a form.
    """
    shown = [s for s in declared(settings) if s.in_window and s.paths[0] not in without]
    paths = {setting.name: setting.paths[0] for setting in declared(settings)}
    folds = list(dict.fromkeys(["", *(setting.fold for setting in shown)]))

    def applies(setting: Setting) -> bool:
        return all(form.value(paths[name]) in values for name, values in setting.when.items())

    for fold, own in groupby(sorted(shown, key=lambda s: folds.index(s.fold)), lambda s: s.fold):
        with form.fold(fold if folded else ""):
            for setting in own:
                make = (special or {}).get(setting.control or "")
                field = make() if make else _field(setting, patient)
                title = f"{setting.label} (%)" if setting.typed is PERCENT else setting.label
                title = "" if isinstance(field, fields.SwitchField) else title
                when = partial(applies, setting) if setting.when else None
                form.add(" ".join(setting.paths), title, field, setting.help, when)
                if setting.control == "images" and folded:
                    form.add("", "", ImagePreview(), "", field.value)


def _field(setting: Setting, patient: bool) -> fields.Field:
    notation = setting.typed or setting.notation
    if setting.choices is not None:
        unset = {None: setting.unset} if setting.unset else {}
        return fields.ChoiceField({**unset, **setting.choices})
    if notation is None:
        return fields.SwitchField(setting.label)
    match setting.control:
        case "models":
            return fields.ModelsField()
        case "columns" if setting.among:
            return fields.ColumnsField(setting.among)
        case "column" if setting.among:
            return fields.ColumnField(setting.unset, setting.among)
        case "file":
            return fields.FileField()
        case "lines":
            return fields.LinesField(notation)
    return fields.TextField(notation, setting.unset, patient)
