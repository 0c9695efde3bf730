"""How people write numbers, dates and missing values. Works on a column's distinct texts."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trainsize_engine.core.arrays import Flags, Floats
from trainsize_engine.reading.table import SECONDS_PER_DAY

MISSING_WORDS = frozenset(
    {"", "?", "n/a", "#n/a", "<na>", "nan", "null", "(null)", "\\n"}
    | {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)
# These can be real answers in a column of words.
MISSING_NUMBERS = MISSING_WORDS | {
    *("na", "n.a.", "nat", "none", "nil", "missing", "unknown", "nd", "n.d."),
    *("-", "--", "---", "–", "—", ".", "..", "*"),
}

_EXPONENT = r"([eE][+-]?\d+)?"
_NUMBER = {
    ".": rf"^[+-]?((\d+|[1-9]\d{{0,2}}((,\d\d)*,\d{{3}}|(,\d{{3}})+))(\.\d*)?|\.\d+){_EXPONENT}$",
    ",": rf"^[+-]?((\d+|[1-9]\d{{0,2}}(\.\d{{3}})+)(,\d+)?|,\d+){_EXPONENT}$",
}
_INFINITY = r"(?i)^[+-]?(inf|infinity|∞)$"
_CURRENCY = r"(?:US|R|A|C)?[$€£¥₹]"
_UNIT = r"^(?P<number>.*\d) ?(?P<unit>[\p{L}%°][\p{L}%°/.]{0,9}[23]?)$"
_CLOCK = r"\d{1,2}:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?"
_TIME = rf"([ t,]+{_CLOCK} ?(z|utc|gmt([+-]\d\d?(:\d\d)?)?|[a-z]{{1,3}}t|[+-]\d\d(:?\d\d)?)?)?"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR_FIRST = rf"(?i)^(\d{{4}}[-/.]\d\d?[-/.]\d\d?{_TIME}|(19|20)\d\d-(0\d|1[0-2]))$"
_YEAR_LAST = rf"(?i)^\d\d?([-/.]\d\d?[-/.]\d{{4}}|[-/]\d\d?[-/]\d\d|\.\d\d\.\d\d){_TIME}$"
_NAMED_MONTH = (
    rf"(?i)^([a-z]+, )?(\d\d?(st|nd|rd|th|\.)?[ -]?{_MONTH}|{_MONTH} \d\d?(st|nd|rd|th)?)"
    rf"[ ,-]*(\d\d|\d{{4}}){_TIME}$"
)
_TIME_OF_DAY = rf"(?i)^{_CLOCK}$"
DATE_PATTERN = "|".join(f"(?:{p})" for p in (_YEAR_FIRST, _YEAR_LAST, _NAMED_MONTH, _TIME_OF_DAY))

_QUANTITY = re.compile(
    rf"([<>≤≥]=? ?)?[+\-−(]?(?:{_CURRENCY})? ?[+\-−]?[.,]?\d[\d.,'’\s]*([eE][+-]?\d+)?"
    rf"\s?(%|{_CURRENCY})?\)?|\d+(:[0-5]\d)+"
)
_DATE = re.compile(DATE_PATTERN.replace("(?i)", ""), re.IGNORECASE)
# Labels such as +ve, -/- and ++. With no bracket, operator or cell's name they can compute nothing.
_SIGNED = re.compile(r"[+\-][+\-/ ]*([^\W\d_]++[ .+\-/]*+)*")


def is_quantity(cell: str) -> bool:
    """Whether one cell looks like a number or a date."""
    return bool(_QUANTITY.fullmatch(cell) or _DATE.match(cell))


def inert(cell: str) -> str:
    """A cell that no spreadsheet takes for a formula: such text gets a leading apostrophe."""
    bare = cell.strip()
    is_risky = bare.startswith(("=", "+", "-", "@")) and len(bare) > 1
    return f"'{cell}" if is_risky and not (is_quantity(bare) or _SIGNED.fullmatch(bare)) else cell


def flags(array: pa.Array) -> Flags:
    result: Flags = array.to_numpy(zero_copy_only=False)
    return result


def matches(texts: pa.Array, pattern: str) -> Flags:
    return flags(pc.match_substring_regex(texts, pattern))


def among(texts: pa.Array, spellings: frozenset[str]) -> Flags:
    return flags(pc.is_in(pc.utf8_lower(texts), pa.array(sorted(spellings), pa.string())))


def tidy(texts: pa.Array) -> pa.Array:
    """Without padding, and with accents stored one way."""
    trimmed = pc.utf8_trim(texts, " \t\r\n\0\u00a0\u200b\u202f\u3000\ufeff")
    if pc.all(pc.string_is_ascii(trimmed), min_count=0).as_py():
        return trimmed
    return pc.utf8_normalize(trimmed, "NFC")


def plain_numbers(texts: pa.Array) -> Floats | None:
    """The numbers, if every text is one as programs write them. NaN where null."""
    try:
        numbers: Floats = pc.cast(texts, pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    return numbers


def plain_numbers_or_gaps(texts: pa.Array) -> Floats | None:
    # A cast that fails is slow, so the first cells are tried alone.
    numbers = plain_numbers(texts[:200])
    if numbers is not None and len(texts) > 200:
        numbers = plain_numbers(texts)
    if numbers is None:
        texts = pc.ascii_trim_whitespace(texts)
        numbers = plain_numbers(pc.if_else(pc.is_in(texts, _usual_gaps()), None, texts))
    return numbers


@cache
def _usual_gaps() -> pa.Array:
    sure = MISSING_NUMBERS - {"nd", "n.d."}  # which may be “not detected”
    return pa.array([spell(gap) for gap in sure for spell in (str, str.upper, str.title)])


def holds_codes(texts: pa.Array, numbers: Floats) -> bool:
    """Whether reading these as numbers would merge codes: 007 and 7, or very long IDs."""
    _, offsets, characters = texts.buffers()
    if not characters or not characters.size:
        return False
    starts = np.frombuffer(offsets, np.int32, len(texts), 4 * texts.offset)
    first = np.frombuffer(characters, np.uint8).take(starts, mode="clip")
    suspects = (((first == ord("0")) | (first <= ord(" "))) & (numbers >= 1)) | (
        abs(numbers) >= 2**53
    )
    codes = r"^\s*(0\d+|[+-]?\d{16,})\s*$"
    return bool(suspects.any() and matches(texts.filter(suspects), codes).any())


@dataclass(frozen=True)
class Numbers:
    """A reading of texts as numbers with each decimal mark; NaN where a text does not fit."""

    by_mark: dict[str, Floats]
    unit: str = ""

    @property
    def mark(self) -> str | None:
        """The decimal mark that the texts themselves prove, if any."""
        point, comma = (int(np.isnan(self.by_mark[mark]).sum()) for mark in ".,")
        return None if point == comma else "." if point < comma else ","

    def doubtful(self) -> Flags:
        """Texts, such as 1,234, whose value depends on the mark."""
        point, comma = self.by_mark["."], self.by_mark[","]
        doubtful: Flags = (point != comma) & ~np.isnan(point) & ~np.isnan(comma)
        return doubtful


def read_numbers(texts: pa.Array) -> Numbers:
    """Numbers with thousands separators, currency or percent signs, or one common unit."""
    bare = pc.utf8_normalize(texts, "NFKC")
    for pattern, replacement in (
        ("[−–]", "-"),
        (rf" ?{_CURRENCY} ?| ?%$", ""),
        (r"^\((.*)\)$", r"-\1"),
        (r"^(\d[\d.,]+)-$", r"-\1"),  # as ledgers write it; 2- alone is more likely a grade
        (r"[ '’](\d{3})\b", r"\1"),
    ):
        bare = pc.replace_substring_regex(bare, pattern, replacement)
    unit = ""
    split = pc.extract_regex(bare, _UNIT)
    units = pc.unique(pc.struct_field(split, "unit").drop_null())
    # A few values such as 1st or 5more are names, not measurements.
    if len(units) == 1 and len(texts) - split.null_count >= max(6, len(texts) / 2):
        unit, bare = units[0].as_py(), pc.coalesce(pc.struct_field(split, "number"), bare)
    infinite = matches(bare, _INFINITY)
    by_mark = {}
    for mark, thousands in (".,", ",."):
        fitting = pc.if_else(matches(bare, _NUMBER[mark]), bare, None)
        plain = pc.replace_substring(pc.replace_substring(fitting, thousands, ""), mark, ".")
        numbers = pc.cast(plain, pa.float64()).to_numpy(zero_copy_only=False)
        by_mark[mark] = np.where(infinite, np.inf, numbers)
    return Numbers(by_mark, unit)


def proven_day_first(texts: pa.Array) -> tuple[bool | None, bool]:
    """Whether dates such as 31/01/2024 put the day first, and whether the order matters."""
    parts = pc.extract_regex(texts, r"^(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)[-/.]").drop_null()
    first, second = (pc.cast(parts.field(name), pa.int8()).to_numpy() for name in "ab")
    matters = bool((first != second).any())
    if (first > 12).any() or (second > 12).any():
        return bool((first > 12).sum() >= (second > 12).sum()), matters
    dotted = len(parts) > 0 and parts.field("mark")[0].as_py() == "."
    return (True if dotted else None), matters


def read_dates(texts: pa.Array, day_first: bool) -> Floats:
    """Days since 1970; NaN where a text is no date. A time alone is a fraction of a day."""
    import pandas as pd

    days = np.full(len(texts), np.nan)
    year_first = r"\3-\2-\1" if day_first else r"\3-\1-\2"
    for pattern, rewrites, layout in (
        (_YEAR_FIRST, [(r"^(\d+)[/.](\d+)[/.]", r"\1-\2-")], "ISO8601"),
        (
            _YEAR_LAST,
            [
                (r"^(\d+[-/.]\d+[-/.])([0-4]\d)\b", r"\1#20\2"),
                (r"^(\d+[-/.]\d+[-/.])([5-9]\d)\b", r"\1#19\2"),
                (r"^(\d+)[-/.](\d+)[-/.]#?(\d+)", year_first),
            ],
            "ISO8601",
        ),
        (_NAMED_MONTH, [], "mixed"),
        (_TIME_OF_DAY, [("^", "1970-01-01 ")], "ISO8601"),
    ):
        if not np.isnan(days).any():
            break
        chosen = matches(texts, pattern)
        if not chosen.any():
            continue
        spelled = texts.filter(chosen)
        for old, new in (*rewrites, (r"(?i) (gmt[-+:\d]*|[a-z]{1,3}t)$", "")):
            spelled = pc.replace_substring_regex(spelled, old, new)
        if matches(spelled, "(?i)[ap]m|utc|,").any():
            layout = "mixed"
        moments = pd.to_datetime(spelled.to_pandas(), format=layout, errors="coerce", utc=True)
        since = moments.dt.tz_localize(None).to_numpy("datetime64[ms]") - np.datetime64(0, "ms")
        days[chosen] = since / np.timedelta64(SECONDS_PER_DAY, "s")
    return days
