"""A setting is declared once. Its option, its field, and its lines in a report follow from that."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from functools import cache, reduce
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from trainsize_engine.core.notation import NAMES, NUMBER, TEXT, WHOLE, Notation, list_of, one_of

Settings = TypeVar("Settings")
T = TypeVar("T")

Control = Literal["models", "entries", "columns", "column", "file", "lines", "images"]


@dataclass(frozen=True, eq=False)
class Setting:
    """`name` is written down: it is the key in a study and, unless `option` is given, the option.

    `notation` follows from the type unless given, and is None for a switch. In the window:

    - `typed` replaces the notation, or `choices` are offered, or a special `control` is used;
    - `unset` is what None is called, and `among` picks a data set's columns to offer;
    - the field stands in a `fold`, and shows only `when` other settings have one of some values;
    - a change to a `quick` one is answered at once, from what has been computed.

    A default that depends on the data set is what `suits` it.
    """

    name: str
    label: str
    help: str = ""
    option: str = ""
    required: bool = False
    notation: Notation | None = None
    typed: Notation | None = None
    choices: Mapping[Any, str] | None = None
    control: Control | None = None
    unset: str = ""
    among: Callable[[Any], Iterable[Any]] | None = None
    fold: str = ""
    when: Mapping[str, Collection[Any]] = field(default_factory=dict)
    quick: bool = False
    in_window: bool = True
    suits: Callable[[Any], Any] | None = None
    paths: tuple[str, ...] = ()

    @property
    def flag(self) -> str:
        return "--" + (self.option or self.name.replace("_", "-"))

    def value_in(self, settings: object) -> Any:
        return value_at(settings, self.paths[0])


def setting(name: str, default: T, label: str, help: str = "", **details: Any) -> T:
    """A field of a frozen dataclass. `details` are those of a Setting."""
    declaration = Setting(name, label, help, **details)
    return field(default=default, metadata={"name": name, "setting": declaration})


def group(
    name: str, default: Callable[[], T], without: Collection[str] = (), **changes: dict[str, Any]
) -> T:
    """A field that holds other settings. Some may not apply here, or have other details."""
    metadata = {"name": name, "without": without, "changes": changes}
    return field(default_factory=default, metadata=metadata)


@cache
def _declared(cls: Any) -> tuple[Setting, ...]:
    found: dict[str, Setting] = {}
    for each in fields(cls):
        about, kind = each.metadata, get_type_hints(cls)[each.name]
        if own := about.get("setting"):
            inner = [replace(own, paths=(each.name,), notation=own.notation or _notation(kind))]
        else:
            inner = [
                replace(
                    s,
                    paths=tuple(f"{each.name}.{path}" for path in s.paths),
                    **about["changes"].get(s.name, {}),
                )
                for s in _declared(kind)
                if s.name not in about["without"]
            ]
        for one in inner:
            twin = found.get(one.flag)
            found[one.flag] = replace(twin, paths=twin.paths + one.paths) if twin else one
    return tuple(found.values())


def declared(settings: Any) -> tuple[Setting, ...]:
    """Every setting, with its paths. Those that share an option are one, and are set together."""
    return _declared(settings.__class__)


def suited(defaults: Settings, dataset: object | None) -> Settings:
    """The defaults for one data set."""
    own = declared(defaults) if dataset else ()
    return with_values(
        defaults, {path: s.suits(dataset) for s in own if s.suits for path in s.paths}
    )


def _notation(kind: Any) -> Notation | None:
    inner = next(iter(get_args(kind)), None)
    if get_origin(kind) is tuple:
        item = _notation(inner)
        return NAMES if item is TEXT else item and list_of(item)
    if inner:
        return _notation(inner)
    return (
        one_of(kind)
        if issubclass(kind, StrEnum)
        else {int: WHOLE, float: NUMBER, str: TEXT, bool: None}[kind]
    )


def value_at(settings: object, path: str) -> Any:
    """The value at a path such as `curves.metric`."""
    return reduce(getattr, path.split("."), settings)


def with_values(settings: Settings, values: Mapping[str, Any]) -> Settings:
    """A copy of frozen settings with new values at these paths."""
    changes: dict[str, Any] = {}
    nested: dict[str, dict[str, Any]] = defaultdict(dict)
    for path, value in values.items():
        name, _, rest = path.partition(".")
        if rest:
            nested[name][rest] = value
        else:
            changes[name] = value
    for name, inner in nested.items():
        changes[name] = with_values(getattr(settings, name), inner)
    return replace(settings, **changes)  # type: ignore[type-var]
