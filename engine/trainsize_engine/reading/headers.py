"""Headers of several rows, and those that mark their columns."""

import re
from collections import Counter
from collections.abc import Sequence

Row = Sequence[str]

_PLACEHOLDERS = {"Response", "Open-Ended Response"}
_ORANGE_TYPES = {"", "c", "d", "s", "t", "continuous", "discrete", "string", "text", "time"}
_ORANGE_FLAG = re.compile(r"((class|meta|ignore|weight|[cmiw]|\S+=\S*)( |$))*")
_ORANGE_PREFIX = re.compile(r"([cmi]?[CDST]|[CDST]?[cmi])#(.+)")


def is_qualtrics_ids(row: Row) -> bool:
    return any(cell.startswith('{"ImportId"') for cell in row)


def survey_monkey_names(upper: Row, lower: Row) -> Row | None:
    """Its second row has each tick box's text, and a placeholder under other questions."""
    if not _PLACEHOLDERS.intersection(lower) or all(lower):
        return None
    return combined(upper, ["" if cell in _PLACEHOLDERS else cell for cell in lower], False)


def orange_marks(types: Row, flags: Row) -> list[str] | None:
    """Orange names a column's type, or lists its values, and below that says what it is for."""
    named = [cell.lower() in _ORANGE_TYPES or " " in cell for cell in types]
    if not (all(named) and (_ORANGE_TYPES - {""}).intersection(types)):
        return None
    is_sparse = not all(flags) or any(len(cell) > 1 for cell in flags)
    if not (is_sparse and all(map(_ORANGE_FLAG.fullmatch, flags))):
        return None
    return [_mark(cell.split()) for cell in flags]


def without_prefixes(names: Row) -> tuple[Row, list[str]]:
    """Orange's one-line header has names such as cD#relapse."""
    found = [_ORANGE_PREFIX.fullmatch(name) for name in names]
    if 2 * sum(map(bool, found)) < len(names):
        return names, [""] * len(names)
    bare = [own[2] if own else name for own, name in zip(found, names, strict=True)]
    return bare, [_mark(list(own[1])) if own else "" for own in found]


def spans_columns(upper: Row, lower: Row) -> bool:
    """Whether names in the upper row each stand over several names in the lower one."""
    wide = [at for at in range(1, len(upper)) if lower[at] and lower[at - 1]]
    return any(any(upper[:at]) and upper[at] in ("", upper[at - 1]) for at in wide)


def combined(upper: Row, lower: Row, by_repeats: bool = True) -> Row:
    """A merged cell has its text in its first column, and reaches to the next text.

    Where groups repeat their names, one that stands only once is outside them.
    """
    names, group = [], ""
    repeated = {name for name, count in Counter(filter(None, lower)).items() if count > 1}
    for above, below in zip(upper, lower, strict=True):
        group = above or (
            group if below and (below in repeated or not (by_repeats and repeated)) else ""
        )
        names.append(" ".join(dict.fromkeys(filter(None, (group, below)))))
        group = group if below else ""
    return names


def _mark(flags: list[str]) -> str:
    if {"class", "c"}.intersection(flags):
        return "class"
    return "meta" if {"meta", "m", "ignore", "i", "weight", "w"}.intersection(flags) else ""
