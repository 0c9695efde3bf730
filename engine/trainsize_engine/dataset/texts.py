"""Free text: its words and character pieces as numbers, and which texts are near-copies.

A study keeps models that know words by these numbers, so the hashes must never change.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import scipy

from trainsize_engine.core.arrays import Flags, Ints, stream
from trainsize_engine.reading.prose import UNSPACED

MOST_CHARACTERS = 5000
PIECE_CHARACTERS = 250
_PIECE_LENGTHS = (3, 4)
_BLOCK_CHARACTERS = 400_000
_ODD, _OTHER_ODD = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9)
_SPACE, _LETTER, _ALONE = range(3)
_BANDS, _BAND_WIDTH, _ALIKE = 10, 4, 0.8
_LARGEST_GROUP = 30

# The text that each word or piece is in, and its 32-bit hash.
Tokens = tuple[Ints, Ints]


class Block:
    """Some texts as one run of characters, in lower case, with a space around each text."""

    def __init__(self, texts: Sequence[str]) -> None:
        tidy = [
            " ".join(unicodedata.normalize("NFKC", text[:MOST_CHARACTERS]).casefold().split())
            for text in texts
        ]
        self.count, sizes = len(tidy), np.array([len(text) + 1 for text in tidy])
        joined = f" {' '.join(tidy)} ".encode("utf-32-le", "replace")
        self.characters = np.frombuffer(joined, np.uint32).astype(np.uint64)
        self.kinds = _kinds().take(self.characters.astype(np.intp), mode="clip")
        self.text = np.append(np.repeat(np.arange(len(tidy)), sizes), len(tidy) - 1)
        self.place = np.arange(len(self.text)) - (sizes.cumsum() - sizes)[self.text]

    def words(self, with_signs: bool = True) -> Tokens:
        """Words, and pairs of neighbouring words. A sign or an unspaced character is a word."""
        is_letter = self.kinds == _LETTER
        is_part = self.kinds != _SPACE if with_signs else is_letter | _is_unspaced(self.characters)
        goes_on = is_letter & np.roll(is_letter, 1)
        parts, starts = np.flatnonzero(is_part), np.flatnonzero(~goes_on[is_part])
        depth = np.arange(len(parts)) - np.repeat(starts, np.diff(starts, append=len(parts)))
        letters = _mixed(self.characters[parts] + (depth.astype(np.uint64) << np.uint64(21)))
        words = np.add.reduceat(letters, starts) if len(starts) else letters
        text = self.text[parts[starts]]
        is_pair = text[1:] == text[:-1]
        pairs = (_mixed(words[:-1]) + words[1:])[is_pair]
        return np.append(text, text[1:][is_pair]), _short(np.append(words, pairs))

    def pieces(self) -> Tokens:
        """Runs of three and four characters within a word and its two spaces."""
        texts, hashes, run = [], [], _mixed(self.characters)
        is_whole = self.place < PIECE_CHARACTERS
        for length in range(2, max(_PIECE_LENGTHS) + 1):
            run = _mixed(run[:-1] + self.characters[length - 1 :])
            is_whole = is_whole[:-1]
            if length > 2:
                is_whole = is_whole & (self.kinds[length - 2 : -1] != _SPACE)
            if length in _PIECE_LENGTHS:
                texts.append(self.text[: len(run)][is_whole])
                hashes.append(_short(run[is_whole]))
        return np.concatenate(texts), np.concatenate(hashes)


def blocks_of(texts: Sequence[str]) -> Iterator[Block]:
    ends = np.cumsum([min(len(text), MOST_CHARACTERS) + 1 for text in texts]) // _BLOCK_CHARACTERS
    starts = np.flatnonzero(np.diff(ends, prepend=-1)).tolist()
    for first, last in zip(starts, [*starts[1:], len(texts)], strict=True):
        yield Block(texts[first:last])


def near_copies(texts: Sequence[str]) -> Ints:
    """A number for each text, shared by those that have four fifths of their words and pairs alike.

    That share is estimated by min-hashing (Broder, 1997). Form letters can link up into a long
    chain, so in a large group the words must be all the same.
    """
    odd = stream(0).integers(2**31, size=_BANDS * _BAND_WIDTH, dtype=np.uint32) * 2 + 1
    signatures = np.concatenate([_least_hashes(block, odd) for block in blocks_of(texts)])
    signatures[~signatures.any(axis=1), 0] = np.flatnonzero(~signatures.any(axis=1))  # no words
    links = []
    for band in (*np.hsplit(signatures, _BANDS), signatures):
        key = band.astype(np.uint64) @ _mixed(np.arange(1, band.shape[1] + 1, dtype=np.uint64))
        _, firsts, which = np.unique(key, return_index=True, return_inverse=True)
        later = np.flatnonzero(firsts[which] != np.arange(len(texts)))
        links.append(np.array([later, firsts[which[later]]]))
    ends = np.hstack(links)
    shared = (signatures[ends[0]] == signatures[ends[1]]).mean(axis=1)
    shared[~signatures[ends[0], 1:].any(axis=1)] = 0

    def groups_by(kept: Flags) -> Ints:
        graph = scipy.sparse.coo_array((kept[kept], tuple(ends[:, kept])), (len(texts),) * 2)
        return np.asarray(scipy.sparse.csgraph.connected_components(graph, directed=False)[1])

    loose = groups_by(shared >= _ALIKE)
    is_large = np.bincount(loose)[loose[ends[0]]] > max(_LARGEST_GROUP, len(texts) // 200)
    return groups_by(shared >= np.where(is_large, 1, _ALIKE))


def _least_hashes(block: Block, odd: Ints) -> Ints:
    text, hashes = block.words(with_signs=False)
    order = np.argsort(text, kind="stable")
    having, starts = np.unique(text[order], return_index=True)
    least = np.zeros((block.count, len(odd)), np.uint32)
    if len(having):
        least[having] = np.minimum.reduceat(hashes[order] * odd[:, None], starts, axis=1).T
    return least


def _mixed(values: Ints) -> Ints:
    scrambled = values * _ODD
    scrambled ^= scrambled >> np.uint64(29)
    return np.asarray(scrambled * _OTHER_ODD)


def _short(hashes: Ints) -> Ints:
    return (_mixed(hashes) >> np.uint64(32)).astype(np.uint32)


def _is_unspaced(characters: Ints) -> Flags:
    return np.asarray(
        np.any([(low <= characters) & (characters <= high) for low, high in UNSPACED], axis=0)
    )


@cache
def _kinds() -> Ints:
    """Of each character up to the last letter in common use. Later ones stand alone."""
    is_letter = [unicodedata.category(chr(code))[0] in "LMN" for code in range(0xD800)]
    kinds = np.append(np.where(is_letter, _LETTER, _ALONE), _ALONE).astype(np.int8)
    kinds[_is_unspaced(np.arange(len(kinds)))], kinds[ord(" ")] = _ALONE, _SPACE
    return kinds
