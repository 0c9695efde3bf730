"""How good are predictions that were made elsewhere?"""

from trainsize_engine.core.jobs import single_step
from trainsize_engine.questions.comparison import Evaluation, evaluation_cards, evaluation_summary
from trainsize_engine.questions.given_predictions.run import read_predictions
from trainsize_engine.questions.given_predictions.settings import PredictionsSettings
from trainsize_engine.questions.question import Question

QUESTIONS = (
    Question(
        tag="given-predictions",
        heading="How good is each classifier?",
        defaults=PredictionsSettings(),
        result=Evaluation,
        run=lambda own, given: single_step("Scoring", read_predictions, given.dataset, own),
        cards=evaluation_cards,
        summary=evaluation_summary,
        command="compare",
        help="judge results that were made elsewhere",
        tab="Comparison",
        title="I have predictions",
        button="Score the predictions",
        introduction="Open a table with the true class and a column for each model's predictions. "
        "On the Dataset tab, the true class must be the column to predict.",
    ),
)
