"""The same question on a simulated population, and the paper's experiment."""

from dataclasses import asdict, replace

from trainsize_engine.questions.collecting import collecting_summary
from trainsize_engine.questions.question import Question, Summary
from trainsize_engine.questions.representative_size import PAPER
from trainsize_engine.questions.simulated_population.cards import population_cards
from trainsize_engine.questions.simulated_population.run import Population, simulate_population
from trainsize_engine.questions.simulated_population.settings import PopulationSettings


def _summary(result: Population) -> Summary:
    by_model = {
        name: [
            {"size": size, "score": each.mean(), "sd": each.std(ddof=1)}
            for size, each in zip(result.sizes, scores, strict=True)
        ]
        for name, scores in result.correct.items()
    }
    rare = result.rare and asdict(result.rare)
    return collecting_summary(result.collecting) | {"rare_cell": rare, "curves": by_model}


_SIMULATION = Question(
    tag="simulated-population",
    heading="How many rows are needed?",
    defaults=PopulationSettings(),
    result=Population,
    run=lambda settings, given: simulate_population(settings),
    cards=population_cards,
    summary=_summary,
    needs_table=False,
    command="simulate",
    help="the representative size of a simulated population",
    tab="Sizing",
    title="Try a simulated population",
    button="Simulate it",
    introduction="The pool grows by itself until a training size is confirmed.",
    fixed={"experiment": False},
)
_EXPERIMENT = replace(
    _SIMULATION,
    title=PAPER,
    part="Draw Figures 2 and 3",
    button="Draw Figures 2 and 3",
    introduction="Baraty and Simovici's experiment: three classifiers on a simulated population, "
    "beside the size that their second algorithm gives.",
    fixed={"experiment": True},
)
QUESTIONS = (_SIMULATION, _EXPERIMENT)
