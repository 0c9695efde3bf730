"""Numbers and lists as they appear in sentences."""

import math
from collections.abc import Collection, Iterable

from trainsize_engine.core.errors import InputError


def count(number: int, singular: str, plural: str | None = None) -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def quoted(text: object, longest: int = 60) -> str:
    return f"“{shortened(str(text), longest)}”"


def shortened(text: str, longest: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= longest else text[: longest - 1] + "…"


def listed(items: Iterable[object], most: int = 6, joint: str = "and") -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return f"{', '.join(words[:-1])} {joint} {words[-1]}" if len(words) > 1 else "".join(words)


def names(items: Iterable[object], most: int = 6) -> str:
    return listed(map(quoted, items), most)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def points(difference: float) -> str:
    """A difference of two scores in percentage points."""
    places = 2 if abs(difference) < 0.003 else 1
    shown = round(100 * difference, places) + 0.0
    # A setting of 1 point is exact; a measured 1.0 is not.
    text = f"{shown:g}" if abs(shown - 100 * difference) < 1e-9 else f"{shown:.{places}f}"
    text = text.replace("-", "−")
    return f"{text} point" if text == "1" else f"{text} points"


def number_text(value: float) -> str:
    """The shortest spelling that reads back as the same number."""
    return "" if math.isnan(value) else repr(float(value)).removesuffix(".0")


def threshold(probability: float) -> str:
    """With three digits of its distance from 0 or 1."""
    distance = min(probability, 1 - probability)
    return f"{round(probability, 2 - math.floor(math.log10(distance or 1))):.15g}"


def round_up(rows: float, digits: int = 2) -> int:
    """Up to so many significant digits."""
    whole = math.ceil(rows - 1e-6)
    step: int = 10 ** max(len(str(whole)) - digits, 0)
    return -(-whole // step) * step


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(round(seconds), 1)} s"
    return f"{round(seconds / 60)} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def matching(name: str, known: Collection[str]) -> str | None:
    """The known name that is spelled so, or else the only one that differs just in letter case."""
    if name in known:
        return name
    alike = [each for each in known if each.casefold() == name.strip().casefold()]
    return alike[0] if len(alike) == 1 else None


def find(name: str, known: Collection[str], kind: str) -> str:
    found = matching(name, known)
    if found is None:
        raise InputError(f"There is no {kind} {quoted(name)}; choose among {names(known, 12)}.")
    return found
