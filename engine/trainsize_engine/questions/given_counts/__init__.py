"""What do typed counts of right and wrong predictions say?"""

from trainsize_engine.core.jobs import single_step
from trainsize_engine.questions.comparison import Evaluation, evaluation_cards, evaluation_summary
from trainsize_engine.questions.given_counts.cards import error_cards
from trainsize_engine.questions.given_counts.run import read_counts
from trainsize_engine.questions.given_counts.settings import (
    Counts,
    DisagreementCounts,
    ErrorCounts,
    MatrixCounts,
)
from trainsize_engine.questions.question import Question


def _typed(tag: str, defaults: Counts, switch: str, title: str) -> Question[Counts, Evaluation]:
    return Question(
        tag=tag,
        heading="How good is each classifier?",
        defaults=defaults,
        result=Evaluation,
        run=lambda counts, given: single_step("Counting", read_counts, counts),
        cards=error_cards if isinstance(defaults, ErrorCounts) else evaluation_cards,
        summary=evaluation_summary,
        needs_table=False,
        command="compare",
        switch=switch,
        tab="Comparison",
        title=title,
    )


QUESTIONS = (
    _typed("given-errors", ErrorCounts(), "--errors", "I have a count of errors"),
    _typed("given-matrix", MatrixCounts(), "--matrix", "I have a confusion matrix"),
    _typed(
        "given-disagreements", DisagreementCounts(), "--only-first", "I have McNemar's four counts"
    ),
)
