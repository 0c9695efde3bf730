"""Values as people type them, in the window and on the command line."""

import csv
import io
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from trainsize_engine.core import words
from trainsize_engine.core.errors import InputError, require


@dataclass(frozen=True)
class Notation:
    """How one kind of value is read from text and written back."""

    parse: Callable[[str], Any]
    spell: Callable[[Any], str] = str


def _number(text: str) -> float:
    bare = text.strip().replace("−", "-")
    grouped = re.fullmatch(r"-?[1-9]\d{0,2}([, ]\d{3})+(\.\d*)?", bare)
    try:
        value = float(re.sub("[, ]", "", bare) if grouped else bare.replace(",", "."))
    except ValueError:
        value = math.nan
    require(math.isfinite(value), f"{words.quoted(text)} is not a number.")
    return value


def _whole(text: str) -> int:
    value = _number(text)
    require(value.is_integer(), f"{words.quoted(text)} is not a whole number.")
    return int(value)


def _spell_names(names: tuple[str, ...]) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="").writerow(names)
    return out.getvalue()


TEXT = Notation(str)
WHOLE = Notation(_whole)
NUMBER = Notation(_number, words.number_text)
PERCENT = Notation(
    lambda text: round(_number(text.strip().removesuffix("%")) / 100, 12),
    lambda value: words.number_text(round(100 * value, 10)),
)
SCORE = Notation(
    lambda text: PERCENT.parse(text) if "%" in text or _number(text) > 1 else _number(text),
    words.number_text,
)
NAMES = Notation(
    lambda text: tuple(filter(None, map(str.strip, next(csv.reader([text]), [])))), _spell_names
)


def list_of(item: Notation) -> Notation:
    """Numbers with commas between. Where spaces part them too, 1,000 is one number.

    A lone 0,5 is a half.
    """

    def parse(text: str) -> tuple[Any, ...]:
        spaced = re.search(r"[\s;]|,00\d(,|$)", text.strip())
        spaced = spaced or (re.fullmatch(r"0,\d+", text.strip()) if item is NUMBER else None)
        pieces = re.split(r",?[\s;]+" if spaced else ",", text.strip())
        return tuple(item.parse(piece) for piece in pieces if piece)

    return Notation(parse, lambda values: ", ".join(map(item.spell, values)))


def _parse_rarities(text: str) -> tuple[float, ...]:
    def share(match: re.Match[str]) -> str:
        require(_number(match[1]) > 1, "Say 1 in a number above 1, such as 1 in 1,000.")
        return repr(1 / _number(match[1]))

    shares: tuple[float, ...] = list_of(NUMBER).parse(re.sub(r"\b1 in (\d+(,\d{3})*)", share, text))
    return shares


def _spell_rarity(share: float) -> str:
    is_round = share > 0 and 1 / round(1 / share) == share
    return f"1 in {round(1 / share):,}" if is_round else words.number_text(share)


RARITIES = Notation(_parse_rarities, lambda shares: ", ".join(map(_spell_rarity, shares)))


MATRIX = Notation(
    lambda text: tuple(
        list_of(WHOLE).parse(line) for line in re.split(r"[\n/]", text) if line.strip()
    ),
    lambda matrix: "\n".join("  ".join(map(str, line)) for line in matrix),
)


SLASHED_MATRIX = Notation(MATRIX.parse, lambda rows: "/".join(",".join(map(str, r)) for r in rows))


def one_of(options: type[StrEnum]) -> Notation:
    def parse(text: str) -> StrEnum:
        for option in options:
            if option.replace("_", "-") == text.strip().lower().replace("_", "-"):
                return option
        known = words.listed(options, most=20, joint="or")
        raise InputError(f"{words.quoted(text)} is not one of {known}.")

    return Notation(parse)
