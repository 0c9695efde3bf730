"""What held-out predictions say of the labels: weak classes, and labels that look wrong."""

import numpy as np

from trainsize_engine.core.arrays import Floats, Ints
from trainsize_engine.core.stored import stored
from trainsize_engine.dataset.classes import SMALL_CLASS

_MOST_LISTED = 100
_LEAST_OTHER, _MOST_OWN, _LEAST_FOUND = 0.7, 0.1, 0.5


@stored("classes sizes tested found suspects rows given suggested probabilities", eq=False)
class Review:
    """Each class has `sizes` rows, of which the model `found` a share of those `tested`.

    Of all the `suspects`, the likeliest `rows` of the table are listed.
    """

    classes: tuple[str, ...]
    sizes: Ints
    tested: Ints
    found: Floats
    suspects: int
    rows: Ints
    given: Ints
    suggested: Ints
    probabilities: Floats

    @classmethod
    def of(
        cls,
        classes: tuple[str, ...],
        sizes: Ints,
        rows: Ints,
        truth: Ints,
        called: Ints,
        probabilities: Floats,
    ) -> "Review":
        """A label looks wrong if it is improbable, and another class is as probable as that class's
        own rows usually are (Northcutt, Jiang and Chuang, 2021). A model that mostly misses a
        class cannot judge its labels."""
        rows, first, place, times = np.unique(rows, True, True, True)
        is_right = np.bincount(place, called == truth) / times
        mean = np.column_stack([np.bincount(place, own) / times for own in probabilities.T])
        truth, top = truth[first], mean.argmax(axis=1)
        own, other = mean[np.arange(len(rows)), truth], mean.max(axis=1)
        tested = np.bincount(truth, minlength=len(classes))
        usual, likeliest, found = (
            np.bincount(truth, each, len(classes)) / np.maximum(tested, 1)
            for each in (own, top == truth, is_right)
        )
        suspects = np.flatnonzero(
            (own < _MOST_OWN)
            & (other >= np.maximum(usual[top], _LEAST_OTHER))
            & (likeliest[truth] >= _LEAST_FOUND)
        )
        listed = suspects[np.argsort((own / other)[suspects], kind="stable")][:_MOST_LISTED]
        return cls(
            classes=classes,
            sizes=sizes,
            tested=tested,
            found=found,
            suspects=len(suspects),
            rows=rows[listed],
            given=truth[listed],
            suggested=top[listed],
            probabilities=other[listed],
        )

    @property
    def weak(self) -> Ints:
        """The classes that are found clearly less often than the usual class, the worst first."""
        usual = np.median(self.found[self.tested > 0])
        error = np.sqrt(max(usual * (1 - usual), 0.02) / np.maximum(self.tested, 1))
        is_weak = (self.found < usual - np.maximum(1.645 * error, 0.025)) & (self.tested > 0)
        return np.flatnonzero(is_weak)[np.argsort(self.found[is_weak], kind="stable")]

    @property
    def short(self) -> Ints:
        """The weak classes that have fewer rows than the mean, and those too small to judge."""
        weak = self.weak[self.sizes[self.weak] < self.sizes.mean()]
        tiny = np.flatnonzero(self.sizes < SMALL_CLASS)
        return np.append(weak, np.setdiff1d(tiny, weak))
