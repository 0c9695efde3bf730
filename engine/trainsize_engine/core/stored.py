"""The names under which a study stores a class's fields.

They are written down beside the class, in its fields' order, so that no rename in the code changes
a file. A released name never changes, and a new field needs a default.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from inspect import isabstract
from typing import Any, TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def stored(*names: str, eq: bool = True, tag: str = "") -> Callable[[type[T]], type[T]]:
    """Makes a frozen dataclass. The names have spaces between them.

    The `tag` tells it from the other subclasses of an abstract class that a field may hold.
    """

    def decorate(cls: type[T]) -> type[T]:
        made: Any = dataclass(frozen=True, eq=eq)(cls)
        own = [each.name for each in fields(made)]
        made._stored_as = dict(zip(own, " ".join(names).split(), strict=True))
        assert all(made._stored_as.get(name, name) == name for name in made._stored_as.values())
        made._stored_tag = tag
        return cls

    return decorate


def stored_names(cls: Any) -> dict[str, str]:
    """By the fields' names in the code. A setting has its own in its declaration."""
    written = getattr(cls, "_stored_as", None)
    return written or {each.name: each.metadata["name"] for each in fields(cls)}


def tagged_kinds(base: Any) -> dict[str, Any]:
    """The stored subclasses of an abstract class, by their tags."""
    kinds = base.__subclasses__() if isabstract(base) else ()
    return {tag: kind for kind in kinds if (tag := getattr(kind, "_stored_tag", ""))}
