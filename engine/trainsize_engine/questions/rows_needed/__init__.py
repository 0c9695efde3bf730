"""How many rows do the models need?"""

from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.models.registry import MODELS
from trainsize_engine.questions.question import Question
from trainsize_engine.questions.representative_size import SweepSettings
from trainsize_engine.questions.rows_needed.cards import sizing_cards
from trainsize_engine.questions.rows_needed.curves import Curves
from trainsize_engine.questions.rows_needed.from_pilot import plan_from_pilot
from trainsize_engine.questions.rows_needed.measuring import curve_seconds
from trainsize_engine.questions.rows_needed.run import Sizing, size
from trainsize_engine.questions.rows_needed.settings import SizingSettings
from trainsize_engine.questions.rows_needed.summary import sizing_summary
from trainsize_engine.questions.rows_needed.verdict import Verdict

__all__ = ["Curves", "Sizing", "plan_from_pilot"]


def _costs(settings: SizingSettings, dataset: Dataset, workers: int) -> dict[str, float]:
    curves = settings.curves
    return {MODELS[n].label: curve_seconds(dataset, curves, n) / workers for n in curves.models}


def _sample_rows(result: Sizing) -> int | None:
    if result.sweep.target is None:
        return result.sweep.settled_size
    advice = result.advice
    return advice.need.rows if advice and advice.need and advice.verdict is Verdict.ENOUGH else None


_ROWS_NEEDED = Question(
    tag="rows-needed",
    heading="How many rows are needed?",
    defaults=SizingSettings(sweep=SweepSettings(simulate=False)),
    result=Sizing,
    run=lambda settings, given: size(given.dataset, settings, given.workers, given.earlier),
    cards=sizing_cards,
    summary=sizing_summary,
    costs=_costs,
    sample_rows=_sample_rows,
    command="size",
    help="how many rows the models need",
    tab="Sizing",
    title="I have a data set or a pilot",
    button="How many rows do I need?",
    introduction="TrainSize trains models on larger and larger samples of your table, and finds "
    "where more rows stop helping. From a small table, it projects how many to collect.",
    starts_with={"sweep.simulate": True},
)
QUESTIONS = (_ROWS_NEEDED,)
