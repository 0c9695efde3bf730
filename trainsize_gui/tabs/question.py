"""A question that a tab can answer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from trainsize_engine.analysis import Settings
from trainsize_gui.widgets.form import Form


@dataclass(frozen=True, eq=False)
class Question:
    """`build` adds the fields of `defaults` to a form.

    With no `button`, it is answered as the user types. A change to one of the `quick` settings
    answers again at once, from what has been computed. `learn` lets the form show what a
    result chose. Questions with one `title` are told apart by their `part`.
    """

    title: str
    button: str | None
    introduction: str
    defaults: Settings
    build: Callable[[Form], None]
    needs_table: bool = True
    part: str = ""
    quick: tuple[str, ...] = ()
    learn: Callable[[Form, Any], None] = lambda form, result: None
