"""Quantities that are not written as plain numbers: limits, lengths of time and serial dates."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trainsize_engine.core.arrays import Floats
from trainsize_engine.reading.spellings import matches

LIMIT = r"^(<=?|>=?|[≤≥⩽⩾]) ?"
_CLOCKED = r"^((?P<d>\d+) days?,? )?(?P<a>\d+):(?P<b>[0-5]\d)(:(?P<c>[0-5]\d))?(?P<part>[.,]\d+)?$"
FLAG = r"(\d) ?\(?(LL?|HH?|[*!↑↓]+)\)?$"  # as a laboratory marks low and high values
_TITRE = r"^[<>≤≥]?=? ?1 ?: ?(?P<n>\d+)$"
_AMOUNT = r"\d+(\.\d+)?"
_WORDED = (
    rf"(?i)^(P?(?P<d>{_AMOUNT}) ?d(ays?)?,? ?)?(P?T)?((?P<h>{_AMOUNT}) ?h(ours?|rs?)?,? ?)?"
    rf"((?P<m>{_AMOUNT}) ?m(in(ute)?s?)?,? ?)?((?P<s>{_AMOUNT}) ?s(ec(ond)?s?)?)?$"
)
_SERIAL_OF_1970 = 25_569
_DATE_NAME = re.compile(
    r"(?<![a-z])(date|datum|fecha|dob|dt|birthday|birthdate|born|timestamp|datetime)(?![a-z])"
    r"|(?<![a-z])(visit|admission|admitted|discharged?|seen|enrolled|day|when)$|[_ ](on|at)$"
)


def beyond_limits(texts: pa.Array, numbers: Floats) -> Floats:
    """<x counts as half of x, and >x as a tenth more, so that both keep their order."""
    size = np.maximum(np.abs(numbers), 1e-6)
    below, above = matches(texts, "^[<≤⩽]"), matches(texts, "^[>≥⩾]")
    return numbers - np.where(below, size / 2, 0) + np.where(above, size / 10, 0)


def are_titres(texts: pa.Array) -> bool:
    """Dilutions such as 1:40, whose steps are not those of a clock."""
    if not (len(texts) > 2 and matches(texts[:50], _TITRE).all()):
        return False
    steps = np.unique(read_titres(texts[:50].filter(matches(texts[:50], "^1"))))
    return len(steps) > 2 and bool((steps[1:] >= 2 * steps[:-1]).all())


def read_titres(texts: pa.Array) -> Floats:
    dilutions = pc.struct_field(pc.extract_regex(texts, _TITRE), "n").cast(pa.float64())
    return beyond_limits(texts, dilutions.to_numpy(zero_copy_only=False))


def look_like_durations(name: str, texts: pa.Array) -> bool:
    """Not times of day, which stay below 24 and have one layout, nor amounts of one unit."""
    probe = texts[:200]
    if 2 * matches(probe, _CLOCKED).sum() > len(probe):
        is_long = matches(texts, r"^(\d{3,}|2[4-9]|[3-9]\d):|day|^\d+:\d\d[.,]").any()
        is_long |= bool(re.search(r"(?i)durat|length|elapsed|lap|pace|taken|spent|wait", name))
        return bool(is_long or 0 < matches(texts, ":.*:").sum() < matches(texts, ":").sum())
    worded = probe.filter(matches(probe, _WORDED) & matches(probe, r"\d"))
    units = pc.unique(pc.replace_substring_regex(pc.utf8_lower(worded), r"[\d. ,]|s\b", ""))
    is_compound = matches(worded, r"\d\PN*\pL\PN*\d").any()
    return bool(
        2 * len(worded) > len(probe) > 1 and (is_compound or (len(units) > 1 and len(probe) >= 5))
    )


def read_durations(texts: pa.Array) -> Floats:
    """In minutes, with a:b as minutes and seconds. NaN where a text is no length of time."""

    def amount(parts: pa.Array, name: str, unit: float = 1) -> Floats:
        spelled = pc.replace_substring(pc.struct_field(parts, name), ",", ".")
        numbers = pc.cast(pc.if_else(pc.equal(spelled, ""), "0", spelled), pa.float64())
        return np.asarray(numbers.to_numpy(zero_copy_only=False) * unit)

    clocked, worded = (
        pc.extract_regex(texts, re.sub(r"\((?!\?)", "(?:", pattern))
        for pattern in (_CLOCKED, _WORDED)
    )
    first = amount(clocked, "a", 60) + amount(clocked, "b")
    seconds = np.where(matches(texts, ":.*:"), 60 * first + amount(clocked, "c"), first)
    seconds += amount(clocked, "d", 86_400) + amount(clocked, "part")
    units = {"d": 86_400, "h": 3600, "m": 60, "s": 1}
    in_words = sum(amount(worded, name, unit) for name, unit in units.items())
    return (
        np.where(matches(texts, r"\d"), np.where(np.isnan(seconds), in_words, seconds), np.nan) / 60
    )


def are_serial_dates(name: str, ordered: Floats) -> bool:
    """Whether sorted numbers are a spreadsheet's dates, from 1910 to 2050, under a date's name."""
    if len(ordered) < 2 or not 3650 <= ordered[0] <= ordered[-1] <= 55_000:
        return False
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    if re.search("to.date", spaced):  # a running total
        return False
    is_recent = ordered[len(ordered) // 2] > 32_874  # 1990
    return bool(_DATE_NAME.search(spaced) and (is_recent or re.search("date|dob|b.r", spaced)))


def from_serials(numbers: Floats) -> Floats:
    """Days since 1970; NaN where a number is no date of the years 1901 to 2199."""
    return np.where((numbers > 366) & (numbers < 109_575), numbers - _SERIAL_OF_1970, np.nan)
