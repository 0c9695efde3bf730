"""Has enough been collected to know that size for the population?"""

from dataclasses import asdict

from trainsize_engine.questions.collecting.cards import collecting_cards, size_marks
from trainsize_engine.questions.collecting.cecs import MOST_CELLS, cecs_limit
from trainsize_engine.questions.collecting.run import (
    FIRST_SIZE,
    Collecting,
    collect,
    pool_answer,
    pool_point,
)
from trainsize_engine.questions.collecting.settings import CollectingSettings
from trainsize_engine.questions.question import Question, Summary

__all__ = [
    "FIRST_SIZE",
    "MOST_CELLS",
    "Collecting",
    "CollectingSettings",
    "cecs_limit",
    "collecting_cards",
    "collecting_summary",
    "pool_answer",
    "pool_point",
    "size_marks",
]


def collecting_summary(result: Collecting) -> Summary:
    answer = result.answer
    if answer is None:
        return {"verdict": None, "curve": [*map(asdict, result.points)]}
    derived = {"verdict": answer.verdict, "size": answer.size, "pool_needed": answer.pool_needed}
    return (
        derived
        | asdict(answer)
        | {"columns": result.columns, "curve": [*map(asdict, result.points)]}
    )


QUESTIONS = (
    Question(
        tag="collecting",
        heading="Has enough been collected?",
        defaults=CollectingSettings(),
        result=Collecting,
        run=lambda settings, given: collect(given.dataset, settings, given.earlier),
        cards=collecting_cards,
        summary=collecting_summary,
        command="sweep",
        switch="--population",
        help="take the table as a pool that is still growing",
        tab="Sizing",
        title="I am still collecting",
        button="Have I collected enough?",
        introduction="The open table is the pool of rows so far, in the order of their arrival. "
        "TrainSize finds the training size that would represent everything still to come, or says "
        "how many more rows it takes to tell.",
    ),
)
