"""The cards of any result."""

from trainsize_engine.analysis import Result
from trainsize_engine.comparison.elsewhere import ScoreTable
from trainsize_engine.comparison.evaluation import Evaluation
from trainsize_engine.report.card import Card
from trainsize_engine.report.curve_cards import curves_card, curves_headline
from trainsize_engine.report.evaluation_cards import evaluation_cards, score_table_cards
from trainsize_engine.report.sweep_cards import sweep_card, sweep_headline
from trainsize_engine.sizing.sizing import Sizing
from trainsize_engine.sizing.sweep import Sweep


def cards_of(result: Result, every_model: bool = False) -> list[Card]:
    """The window shows one model's details at a time; `every_model` is for pages."""
    match result:
        case Evaluation():
            return evaluation_cards(result, every_model)
        case ScoreTable():
            return score_table_cards(result)
        case Sizing(sweep=sweep, curves=None) if sweep.target is not None:
            waiting = ("No model has been trained yet.",)
            return [Card("headline", "No answer yet", waiting, is_headline=True), sweep_card(sweep)]
        case Sizing(sweep=sweep, curves=curves) if curves is not None:
            return [
                curves_headline(curves, sweep.main.size),
                curves_card(curves),
                sweep_card(sweep),
            ]
        case Sizing():
            return cards_of(result.sweep)
        case Sweep():
            detail = [sweep_card(result, "How samples settle as they grow")]
            return [sweep_headline(result), *detail]
