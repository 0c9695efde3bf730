"""The cards of any result."""

from trainsize_engine.cards.card import Card
from trainsize_engine.questions.analysis import Result
from trainsize_engine.questions.collecting.cards import collecting_cards, population_cards
from trainsize_engine.questions.collecting.run import Collecting
from trainsize_engine.questions.comparison.cards import evaluation_cards, score_table_cards
from trainsize_engine.questions.comparison.elsewhere import ScoreTable
from trainsize_engine.questions.comparison.evaluation import Evaluation
from trainsize_engine.questions.planning.calculators import Plan
from trainsize_engine.questions.planning.cards import plan_cards
from trainsize_engine.questions.representative_size.cards import sweep_card, sweep_headline
from trainsize_engine.questions.representative_size.run import Sweep
from trainsize_engine.questions.rows_needed.cards import curves_card, curves_headline
from trainsize_engine.questions.rows_needed.outlook import Forecasts
from trainsize_engine.questions.rows_needed.outlook_cards import forecasts_cards, outlook_cards
from trainsize_engine.questions.rows_needed.run import Sizing
from trainsize_engine.questions.simulated_population.run import Population


def cards_of(result: Result, every_model: bool = False) -> list[Card]:
    """The headline comes first. The window shows one model's details; pages show every model's."""
    match result:
        case Sizing():
            return _sizing_cards(result)
        case Sweep():
            return [sweep_headline(result), sweep_card(result, "How samples settle as they grow")]
        case Collecting():
            return collecting_cards(result)
        case Population():
            return population_cards(result)
        case Forecasts():
            return forecasts_cards(result)
        case Plan():
            return plan_cards(result)
        case Evaluation():
            return evaluation_cards(result, every_model)
        case ScoreTable():
            return score_table_cards(result)


def _sizing_cards(result: Sizing) -> list[Card]:
    sweep, curves, outlook = result.sweep, result.curves, result.outlook
    if sweep.target is None:
        return cards_of(sweep)
    if curves is None:
        waiting = ("No model has been trained yet.",)
        return [Card("headline", "No answer yet", waiting, is_headline=True), sweep_card(sweep)]
    ahead = outlook_cards(curves, outlook, result.goal) if result.goal else []
    headline = curves_headline(curves, sweep.main.size, outlook)
    return [headline, *ahead[:1], curves_card(curves, outlook), *ahead[1:], sweep_card(sweep)]
