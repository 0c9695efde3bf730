"""Which tests are valid for which test rows."""

from trainsize_engine.cards.statistical_tests import TESTS
from trainsize_engine.core.errors import InputError, Offer, require
from trainsize_engine.questions.comparison.settings import Design, Scheme, Test
from trainsize_engine.questions.comparison.splits import SplitPlan
from trainsize_engine.stats.measures import Metric

TEST_NAMES = {test: TESTS[test].in_full for test in Test}
VALID_TESTS = {
    Design.ONE_SET: (Test.MCNEMAR, Test.DELONG),
    Design.OVERLAPPING: (Test.CORRECTED_T, Test.FIVE_BY_TWO),
    Design.INDEPENDENT: (Test.WILCOXON, Test.PAIRED_T, Test.FRIEDMAN, Test.ANOVA),
}
_NEEDS = {
    Design.ONE_SET: ("a single test set", "a hold-out", Scheme.HOLDOUT),
    Design.OVERLAPPING: ("folds of one table", "cross-validation", Scheme.KFOLD),
    Design.INDEPENDENT: ("test sets that share no training rows", "disjoint blocks", Scheme.BLOCKS),
}
_METRICS = {Test.MCNEMAR: Metric.ACCURACY, Test.DELONG: Metric.AUC}


def check_test(test: Test | None, plan: SplitPlan | Design, has_subjects: bool = False) -> None:
    """Refuse a test that is not valid here, and offer the test rows that make it so."""
    if test is None:
        return
    design = plan if isinstance(plan, Design) else plan.design
    needs, remedy, scheme = _NEEDS[next(d for d, valid in VALID_TESTS.items() if test in valid)]
    folds, repeats, fits = None, None, test in VALID_TESTS[design]
    if test is Test.FIVE_BY_TWO:
        needs = remedy = "five repeats of two folds"
        folds, repeats = 2, 5
        fits = isinstance(plan, SplitPlan) and (plan.scheme, plan.folds, plan.repeats) == (
            scheme,
            2,
            5,
        )
    refusal = f"{TEST_NAMES[test]} needs {needs}, and would mislead here."
    require(fits or isinstance(plan, SplitPlan), f"{refusal} Let the program choose.", "test")
    if not fits:
        values = {
            "splitting.scheme": scheme,
            "splitting.folds": folds,
            "splitting.repeats": repeats,
        }
        advice = f"Use {remedy}"
        raise InputError(f"{refusal} {advice}.", "test", Offer(advice, values))
    require(
        not (has_subjects and design is Design.ONE_SET),
        f"{TEST_NAMES[test]} needs independent rows, and a subject's rows are not. Let the "
        "program choose the test.",
        "test",
    )


def metric_for(test: Test | None, metric: Metric | None) -> Metric | None:
    """McNemar's and DeLong's tests each belong to one score."""
    own = _METRICS.get(test) if test else None
    if own and test:
        require(
            metric in (None, own),
            f"{TEST_NAMES[test]} compares {own.upper() if own is Metric.AUC else own} only. Judge "
            "by that, or let the program choose the test.",
            "test",
        )
    return own or metric
