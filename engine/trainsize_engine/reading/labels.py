"""Read a column of categories or text, and decide which spellings are one label."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trainsize_engine.core import words
from trainsize_engine.core.arrays import Ints
from trainsize_engine.reading import spellings
from trainsize_engine.reading.limits import MAX_CLASSES
from trainsize_engine.reading.missing_codes import codes_among_words, declared_among
from trainsize_engine.reading.prose import is_prose
from trainsize_engine.reading.table import Column, Convention, Kind, Note

_MOST_TYPED_LABELS = 10_000


def read_labels(
    name: str,
    cells: pa.DictionaryArray,
    texts: pa.Array,
    counts: Ints,
    usual: Convention,
    kind: Kind | None,
) -> Column:
    """Categories under their most frequent spellings, in alphabetical order unless very many.

    `texts` are the cells' distinct spellings, tidied, and `counts` the rows that hold each.
    """
    gaps = frozenset({""}) if usual.is_exact else spellings.MISSING_WORDS
    suspects = codes_among_words(texts, counts, usual)
    gaps |= {each.code for each in suspects if each.is_missing}
    is_gap = spellings.among(texts, gaps) | declared_among(texts, usual)
    used = np.flatnonzero(~is_gap & (counts > 0))
    used = used[np.argsort(-counts[used], kind="stable")]
    spelled = texts.take(used)
    if usual.merge_case is None:
        usual = replace(usual, merge_case=not (usual.is_exact or _case_matters(spelled)))
    keys = folded(spelled) if usual.merge_case else spelled
    if len(keys) <= _MOST_TYPED_LABELS:
        rank = pc.rank(keys, tiebreaker="dense").to_numpy().astype(np.int64) - 1
    else:
        rank = pc.dictionary_encode(keys).indices.to_numpy()
    labels = spelled.take(np.unique(rank, return_index=True)[1])
    code = np.full(len(texts), -1, np.min_scalar_type(-len(labels) - 1))
    code[used] = rank
    notes = []
    respelled = np.flatnonzero(spellings.flags(pc.not_equal(spelled, labels.take(rank))))
    if len(respelled):
        first = int(respelled[0])
        pair = words.names([spelled[first].as_py(), labels[int(rank[first])].as_py()])
        text = (
            f"In {words.quoted(name)}, labels that differ only in letter case or the like are one."
        )
        notes.append(Note(text, example=pair))
    filled = int(counts[used].sum())
    if kind is None:
        mostly_distinct = len(labels) > 0.5 * filled and len(labels) > 20
        all_distinct = len(labels) == filled and filled >= 10
        repeats_prose = len(labels) > max(MAX_CLASSES, 0.05 * filled) and not usual.is_exact
        is_text = mostly_distinct or all_distinct or (repeats_prose and is_prose(labels))
        kind = Kind.TEXT if is_text else Kind.CATEGORY
    return Column(
        name,
        kind,
        values=code[cells.indices.to_numpy()],
        labels=labels,
        cells=cells,
        missing=len(cells) - filled,
        distinct=len(labels),
        notes=tuple(notes),
        convention=usual,
        suspects=tuple(suspects),
    )


def folded(labels: pa.Array) -> pa.Array:
    """Without the differences that typing makes: letter case and width, and a final full stop."""
    if len(labels) <= _MOST_TYPED_LABELS:
        labels = pc.replace_substring_regex(pc.utf8_normalize(labels, "NFKC"), r"(\pL)\.$", r"\1")
    return pc.utf8_lower(labels)


def _case_matters(labels: pa.Array) -> bool:
    """Whether these are codes such as AA, Aa and aa, or hid and hId, or an alphabet's letters."""
    if not 3 <= len(labels) <= 200 or (longest := pc.max(pc.utf8_length(labels)).as_py()) > 6:
        return False
    alike: dict[str, set[str]] = defaultdict(set)
    for label in labels.to_pylist():
        alike[label.lower()].add(label)
    twins = {key: own for key, own in alike.items() if len(own) > 1}
    # Typists write no, No and NO, but seldom nO.
    untyped = [key for key, own in twins.items() if own - {key, key.upper(), key.title()}]
    if len(untyped) >= max(2, len(alike) / 2):
        return True
    is_genotype = any(len(own) > 2 and key[0] * len(key) == key for key, own in twins.items())
    return longest <= 2 and (len(labels) - len(alike) >= 5 or is_genotype)
