"""The pretrained models on offer, each pinned to one revision of its publisher's files."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

CONFIG = "config.json"
WEIGHTS = "model.safetensors"
TOKENIZER = "tokenizer.json"


@dataclass(frozen=True)
class File:
    name: str
    size: int
    sha256: str


@dataclass(frozen=True, kw_only=True)
class Pretrained:
    """`longest` is the tokens read of a text, or the side of the square seen of a picture."""

    name: str
    label: str
    repo: str
    revision: str
    licence: str
    takes: Literal["texts", "pictures"]
    width: int
    longest: int
    unit_length: bool
    files: tuple[File, ...]

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    @property
    def megabytes(self) -> int:
        return math.ceil(self.size / 1e6)


ENGLISH = Pretrained(
    name="all-MiniLM-L12-v2",
    label="English sentence model",
    repo="sentence-transformers/all-MiniLM-L12-v2",
    revision="a50ef00143b4d5391434df20ae11632588ac25be",
    licence="Apache-2.0",
    takes="texts",
    width=384,
    longest=128,
    unit_length=True,
    files=(
        File(CONFIG, 615, "bc451f333af67312ba0de5018ef1c9ba663cb18549443e568f0bd35262dc1c48"),
        File(
            TOKENIZER, 466_247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"
        ),
        File(
            WEIGHTS, 133_466_304, "d2d541e5f101695ae495eacd867a8d025ecfe8f9674fb23aa6cf93cdb60a5542"
        ),
    ),
)
MULTILINGUAL = Pretrained(
    name="paraphrase-multilingual-MiniLM-L12-v2",
    label="multilingual sentence model",
    repo="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    licence="Apache-2.0",
    takes="texts",
    width=384,
    longest=128,
    unit_length=False,
    files=(
        File(CONFIG, 645, "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"),
        File(
            TOKENIZER, 9_081_518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"
        ),
        File(
            WEIGHTS, 470_641_600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"
        ),
    ),
)
PICTURES = Pretrained(
    name="dinov2-small",
    label="picture model",
    repo="facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    licence="Apache-2.0",
    takes="pictures",
    width=384,
    longest=224,
    unit_length=False,
    files=(
        File(CONFIG, 547, "1809f83e3bdb1609a501a610ad4a742f4fd8ae44d72ca4aa0df52d1f2ac8628d"),
        File(
            WEIGHTS, 88_249_960, "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
        ),
    ),
)
BY_NAME = {model.name: model for model in (ENGLISH, MULTILINGUAL, PICTURES)}

# Frequent in English, and rare in other languages: so not "a", "in", "is", "was" or "to".
_ENGLISH_WORDS = re.compile(
    "the|and|you|your|that|this|with|have|has|from|not|what|how|why|when|it|be|been|were|would"
    "|can|they|there|which|she|his|but|does|get|for|my|of|are"
)
_WORD = re.compile(r"[^\W\d_]+")


def model_for_texts(sample: Sequence[str]) -> Pretrained:
    """English if nearly all letters are a to z, and one word in twelve is a common English one.

    In doubt it is the multilingual model, which reads English too.
    """
    _, plain, common = _english_signs(sample)
    return ENGLISH if plain >= 0.98 and common >= 1 / 12 else MULTILINGUAL


def is_foreign(texts: Sequence[str]) -> bool:
    """Whether they are clearly not English. A few words cannot show that."""
    count, plain, common = _english_signs(texts)
    return plain < 0.8 or (count >= 15 and common < 1 / 25)


def _english_signs(texts: Sequence[str]) -> tuple[int, float, float]:
    """The words of a sample, the share of their letters from a to z, and that of common ones."""
    spread = texts[:: max(len(texts) // 1000, 1)]
    words = [word for text in spread for word in _WORD.findall(text[:1000].lower())]
    if not (letters := "".join(words)):
        return 0, 1, 1
    common = sum(bool(_ENGLISH_WORDS.fullmatch(word)) for word in words)
    return len(words), len(letters.encode("ascii", "ignore")) / len(letters), common / len(words)
