"""The cards of a result, for tests that have no run around it."""

from typing import get_origin

from trainsize_engine.questions.registry import QUESTIONS


def cards_of(result):
    return next(q for q in QUESTIONS if (get_origin(q.result) or q.result) is type(result)).cards(
        result
    )
