"""How good is a classifier, and which is better?"""

from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.questions.comparison.both_answers import other_scores
from trainsize_engine.questions.comparison.cards import evaluation_cards
from trainsize_engine.questions.comparison.choice import VALID_TESTS, check_test, metric_for
from trainsize_engine.questions.comparison.comparing import compare, review_labels
from trainsize_engine.questions.comparison.evaluation import Evaluation, OtherScore, Predicted
from trainsize_engine.questions.comparison.headline import other_score_sentences
from trainsize_engine.questions.comparison.label_cards import review_cards, review_summary
from trainsize_engine.questions.comparison.matrix_cards import cell_rows, matrix_card
from trainsize_engine.questions.comparison.model_cards import (
    bound_headers,
    bounds,
)
from trainsize_engine.questions.comparison.naming import labels
from trainsize_engine.questions.comparison.predicting import (
    NewPredictions,
    needed_models,
    predict_file,
    predictions_card,
    predictions_summary,
    usual_model,
)
from trainsize_engine.questions.comparison.ranking import Ranking, rank_table
from trainsize_engine.questions.comparison.ranking_cards import (
    Contest,
    contest_cards,
    verdict_words,
)
from trainsize_engine.questions.comparison.review import Review
from trainsize_engine.questions.comparison.setting_up import plan_for, split_seconds
from trainsize_engine.questions.comparison.settings import (
    ComparisonSettings,
    Design,
    Inference,
    Test,
    named_tests,
)
from trainsize_engine.questions.comparison.subgroups import Subgroups, by_setting
from trainsize_engine.questions.comparison.summary import evaluation_summary, ranking_summary
from trainsize_engine.questions.question import Question

__all__ = [
    "VALID_TESTS",
    "Contest",
    "Design",
    "Evaluation",
    "Inference",
    "NewPredictions",
    "OtherScore",
    "Predicted",
    "Ranking",
    "Review",
    "Subgroups",
    "Test",
    "bound_headers",
    "bounds",
    "by_setting",
    "cell_rows",
    "check_test",
    "contest_cards",
    "evaluation_cards",
    "evaluation_summary",
    "labels",
    "matrix_card",
    "metric_for",
    "named_tests",
    "needed_models",
    "other_score_sentences",
    "other_scores",
    "predict_file",
    "predictions_card",
    "predictions_summary",
    "rank_table",
    "ranking_summary",
    "review_cards",
    "review_labels",
    "review_summary",
    "usual_model",
    "verdict_words",
]


def _costs(settings: ComparisonSettings, dataset: Dataset, workers: int) -> dict[str, float]:
    plan = plan_for(dataset, settings)
    turns = max(plan.folds * plan.repeats / workers, 1)
    return {e.label: turns * split_seconds(dataset, settings, plan, e) for e in settings.models}


QUESTIONS = (
    Question(
        tag="comparison",
        heading="How good is each classifier?",
        defaults=ComparisonSettings(),
        result=Evaluation,
        run=lambda settings, given: compare(given.dataset, settings, given.workers, given.earlier),
        cards=evaluation_cards,
        summary=evaluation_summary,
        costs=_costs,
        command="evaluate",
        help="how good some models are, and which is better; for example "
        "--models logistic,knn:neighbours=1/5+smote",
        tab="Comparison",
        title="I have a data set",
        button="Which classifier is better?",
        introduction="TrainSize trains the ticked models, tests them on rows that they never saw, "
        "and says which to use. It can then predict new rows.",
    ),
)
