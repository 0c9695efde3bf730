"""Choose the sizes and the test rows of a learning curve."""

import numpy as np

from trainsize_engine.core import words
from trainsize_engine.core.arrays import Ints
from trainsize_engine.core.errors import require
from trainsize_engine.dataset.classes import SMALL_CLASS
from trainsize_engine.features.problem import Problem
from trainsize_engine.questions.rows_needed.settings import CurveSettings
from trainsize_engine.questions.rows_needed.trial import ROUND
from trainsize_engine.stats.scores import Scorer

_FEWEST_GROUPS = 10
_SMALLEST_SAMPLE = 20


def choose_test_rows(problem: Problem, settings: CurveSettings, scorer: Scorer) -> int:
    """A fifth of the rows, but no more than it takes to hold 1,000 of the rarest class."""
    rows = len(problem)
    if settings.test_rows is not None:
        require(
            settings.test_rows <= rows - 2,
            f"{settings.test_rows:,} test rows leave none of the {rows:,} to train on. Use fewer.",
            "test_rows",
        )
        return settings.test_rows
    rarest = problem.class_counts[list(scorer.scored)].min()
    usual = min(rows // ROUND, int(np.clip(1000 * rows / rarest, 10_000, 50_000)))
    # Sizes that the user names may eat into the test rows, down to half of them.
    spare = rows - max(settings.sizes or [0])
    return max(1, spare if usual / 2 <= spare < usual else usual)


def choose_sizes(problem: Problem, settings: CurveSettings, test_rows: int) -> Ints:
    """Halve down from all the rows that are not tested on."""
    largest = len(problem) - test_rows
    # A sample cannot be smaller than the subjects in it.
    group_rows = (
        1.0 if problem.groups is None else np.bincount(problem.groups)[problem.groups].mean()
    )
    if settings.sizes is not None:
        require(
            max(settings.sizes) <= largest,
            f"{max(settings.sizes):,} rows are more than the {largest:,} that are left to train "
            f"on beside {test_rows:,} test rows. Use smaller sizes.",
            "sizes",
        )
        require(
            min(settings.sizes) >= group_rows / 2,
            f"A subject has about {group_rows:,.0f} rows and stays whole. Use larger sizes.",
            "sizes",
        )
        return np.unique(settings.sizes)
    typical_class = np.median(problem.class_counts[problem.class_counts > 0])
    rare_class = max(problem.class_counts.min(), typical_class / 25)
    useful = max(2 * group_rows * len(problem) / rare_class, min(largest / 400, 100))
    useful = min(useful, largest / 16)
    smallest = max(min(_SMALLEST_SAMPLE, largest / 4), useful, min(2 * group_rows, largest / 2), 1)
    halvings = int(np.log2(largest / smallest) + 1e-9)
    return np.unique(np.round(largest / 2 ** np.arange(halvings + 1)).astype(int))


def find_obstacle(problem: Problem, class_names: tuple[str, ...]) -> str | None:
    """Why this table cannot give a verdict, whatever the scores."""
    if np.count_nonzero(problem.class_counts >= SMALL_CLASS) < 2:
        second = int(np.argsort(-problem.class_counts, kind="stable")[1])
        return (
            f"Class {words.quoted(class_names[second])} has only "
            f"{words.count(int(problem.class_counts[second]), 'row')}. At least {SMALL_CLASS} in "
            "each of two classes are needed to score a model."
        )
    if problem.group_count < _FEWEST_GROUPS:
        return (
            f"There are only {words.count(problem.group_count, 'subject')}. At least "
            f"{_FEWEST_GROUPS} are needed to see how a model does on new ones."
        )
    return None
