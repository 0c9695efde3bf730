"""What a table holds, as far as that bears on the rows it needs."""

from dataclasses import field, replace

import numpy as np

from trainsize_engine.core.arrays import Ints
from trainsize_engine.core.stored import stored
from trainsize_engine.dataset.classes import scorable
from trainsize_engine.dataset.dataset import Dataset, Role
from trainsize_engine.dataset.identity import subject_codes


@stored("class_counts rarest prevalence columns numbers parameters contents embedded_by")
class Makeup:
    """Classes too small to be scored are left out. `prevalence` is the `rarest` one's share.

    A category counts as one parameter fewer than it has values. Of the `columns`, `contents` hold
    texts or pictures.
    """

    class_counts: tuple[int, ...]
    rarest: str
    prevalence: float
    columns: int
    numbers: int
    parameters: int
    contents: int = 0
    embedded_by: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, class_counts: Ints, levels: Ints, rarest: str, prevalence: float) -> "Makeup":
        return cls(
            class_counts=tuple(class_counts[list(scorable(class_counts))].tolist()),
            rarest=rarest,
            prevalence=prevalence,
            columns=len(levels),
            numbers=int(np.count_nonzero(levels == 0)),
            parameters=int(np.maximum(levels - 2, 1).sum()),
            contents=int(np.count_nonzero(levels < 0)),
        )


def makeup_of(dataset: Dataset) -> Makeup:
    """In the prevalence each subject counts once, however many rows it has."""
    classes, rows, weights = dataset.require_classes(), dataset.used_rows, None
    for group in dataset.with_role(Role.GROUP):
        subjects = subject_codes(group)[rows]
        weights = 1 / np.bincount(subjects)[subjects]
    totals, scored = np.bincount(classes.codes[rows], weights), list(scorable(classes.counts))
    rarest = classes.names[scored[classes.counts[scored].argmin()]]
    prevalence = float(totals[scored].min() / totals.sum())
    makeup = Makeup.of(classes.counts, dataset.levels, rarest, prevalence)
    return replace(makeup, embedded_by=dataset.embedded_by)
