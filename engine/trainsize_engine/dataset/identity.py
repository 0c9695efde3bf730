"""Find what identifies rows instead of describing them: IDs, subjects and copies of rows."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy

from trainsize_engine.core.arrays import Floats, Ints, compact
from trainsize_engine.core.threads import in_threads
from trainsize_engine.dataset.naming import is_id_name, is_subject_name
from trainsize_engine.reading.spellings import flags
from trainsize_engine.reading.table import Column, Kind

_FEWEST_SUBJECTS = 10


def is_row_id(column: Column) -> bool:
    """Whether a column of whole numbers or codes only numbers the rows."""
    filled = len(column.values) - column.missing
    if column.kind is Kind.DATE or column.distinct < 0.9 * filled:
        return False
    if not column.is_numeric:
        return is_id_name(column.name)
    if not _is_whole(column):
        return False
    if is_id_name(column.name):
        return True
    span = np.nanmax(column.values) - np.nanmin(column.values)
    is_dense = column.distinct >= 0.98 * filled and span < 2 * filled
    return filled >= 20 and bool(is_dense or (filled >= 50 and (np.diff(column.values) > 0).all()))


def subject_codes(column: Column, within_ids: bool = True) -> Ints:
    """Each row's subject. In IDs such as 309_1 it is the part before the last number."""
    inner = _prefix_codes(column) if within_ids else None
    codes = column.codes() if inner is None else inner
    # Nothing says that rows without a subject belong together.
    unknown = column.is_missing()
    codes[unknown] = column.distinct + np.arange(column.missing)
    return compact(codes, column.distinct + column.missing)[0]


def holds_subjects(column: Column, classes: Ints | None) -> bool:
    """Whether a column names people, animals or things that each have several rows."""
    filled = len(column.values) - column.missing
    if column.kind is Kind.DATE or column.distinct < 5 or not _is_whole(column):
        return False
    if column.distinct == filled:
        return _prefix_codes(column) is not None
    if is_subject_name(column.name):
        return True
    if column.distinct < 2 * _FEWEST_SUBJECTS or filled > 50 * column.distinct:
        return False
    if is_id_name(column.name):
        return True
    if column.is_numeric or classes is None or filled < 1.5 * column.distinct:
        return False
    # Many small sets of rows that never mix classes.
    known = (classes >= 0) & ~column.is_missing()
    codes, labels = column.values[known], classes[known]
    one_label = np.zeros(column.distinct, labels.dtype)
    one_label[codes] = labels
    shares = np.bincount(labels) / max(len(labels), 1)
    by_chance = (len(codes) - column.distinct) * -np.log(max((shares**2).sum(), 1e-9))
    return bool((one_label[codes] == labels).all() and by_chance > 10)


def copies(features: Sequence[Column]) -> Ints | None:
    """Give copies of a row one number, unless such rows would repeat by chance."""
    if not features or (len(features) < 20 and max(c.distinct for c in features) <= 20):
        return None
    rows = len(features[0].values)
    # Narrow the suspects column by column, from the one that tells most rows apart.
    suspects, same = np.arange(rows), np.zeros(rows, np.uint64)
    ordered = sorted(features, key=lambda column: -column.distinct)
    for done, column in enumerate(ordered, 1):
        values = (column.values[suspects] if len(suspects) < rows else column.values).astype(float)
        if column.missing:
            values[np.isnan(values)] = np.pi
        same ^= values.view(np.uint64)
        same *= np.uint64(0x9E3779B97F4A7C15)
        same ^= same >> np.uint64(29)
        if done in (2, 6, len(ordered)):
            hashes = np.sort(same)
            repeated = hashes[1:][hashes[1:] == hashes[:-1]]
            if not len(repeated):
                return None
            if 20 * len(repeated) < len(same) or done == len(ordered):
                keep = flags(pc.is_in(same, pa.array(repeated)))
                suspects, same = suspects[keep], same[keep]

    def log_shares(column: Column) -> Floats:
        if column.is_numeric:
            among = pc.index_in(pa.array(column.values), pa.array(column.values[suspects]))
            codes = pc.fill_null(among, len(suspects)).to_numpy()
        else:
            codes = column.codes()
        shares: Floats = np.log(np.bincount(codes)[codes[suspects]] / rows)
        return shares

    log_chance = sum(in_threads(log_shares, features, rows), np.zeros(1))
    rich = log_chance + np.log(rows) < np.log(1e-3)
    if not rich.any():
        return None
    _, first, group = np.unique(same[rich], return_index=True, return_inverse=True)
    groups = np.arange(rows)
    groups[suspects[rich]] = suspects[rich][first][group]
    return compact(groups, rows)[0]


def joined(first: Ints, second: Ints) -> Ints:
    """The finest sets of rows that part neither of two groupings."""
    offset = int(first.max()) + 1
    size = offset + int(second.max()) + 1
    links = scipy.sparse.coo_array((np.ones(len(first)), (first, second + offset)), (size, size))
    sets: Ints = scipy.sparse.csgraph.connected_components(links.tocsr(), directed=False)[1]
    return sets[first]


def _is_whole(column: Column) -> bool:
    return (
        not column.is_numeric
        or not (np.modf(column.values[:5000])[0] != 0)[~np.isnan(column.values[:5000])].any()
    )


def _prefix_codes(column: Column) -> Ints | None:
    if column.labels is None or column.distinct < len(column.values) - column.missing:
        return None
    pattern = r"^(?P<subject>.*[^\W_])[_\-./ #](?P<visit>[a-zA-Z]{0,7}\d{1,3})$"
    if pc.extract_regex(column.labels[:100], pattern).null_count:
        return None
    parts = pc.extract_regex(column.labels, pattern)
    if parts.null_count:
        return None
    subjects = pc.dictionary_encode(parts.field("subject"))
    # Visits are numbered afresh for each subject; the tail of a serial number is not.
    visits = len(pc.unique(parts.field("visit")))
    count = len(subjects.dictionary)
    if not _FEWEST_SUBJECTS <= count <= column.distinct / 1.2 or visits > column.distinct / 3:
        return None
    codes: Ints = subjects.indices.to_numpy().astype(np.intp)[column.values]
    return codes
