"""Tell sentences from names, addresses and codes."""

import re
from statistics import mean, median

import pyarrow as pa

# Scripts that put no spaces between words: Thai, Lao, Myanmar, Khmer, kana and Chinese.
UNSPACED = ((0xE00, 0xEFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x30FF), (0x3400, 0x9FFF))
_UNSPACED = re.compile(f"[{''.join(f'{chr(low)}-{chr(high)}' for low, high in UNSPACED)}]")
_PROBE = 300


def is_prose(labels: pa.Array, is_named_so: bool = False) -> bool:
    """Sentences have several words. Names have few, nearly all with a capital letter.

    A column that is named as text needs only to hold words.
    """
    texts = [text[:2000] for text in labels[:: len(labels) // _PROBE + 1].to_pylist()]
    if not texts:
        return False
    if median(len(_UNSPACED.findall(text)) for text in texts) >= (2 if is_named_so else 6):
        return True
    pieces = [piece for text in texts for piece in text.split()]
    found = [own for piece in pieces if (own := _word_in(piece))]
    if 2 * len(found) < len(pieces):
        return False
    length = len(found) / len(texts)
    lower, cased = (mean([*map(test, found)] or [0]) for test in (_is_lower, _has_case))
    return length >= (1.3 if is_named_so else 2.5 if lower >= 0.4 else 4 if cased < 0.5 else 6)


def _word_in(piece: str) -> str:
    word = re.sub(r"^\W+|\W+$", "", piece)
    return "" if re.search(r"[\d@/\\_]", word) else word


def _is_lower(word: str) -> bool:
    return word[0].islower()


def _has_case(word: str) -> bool:
    return word.lower() != word.upper()
