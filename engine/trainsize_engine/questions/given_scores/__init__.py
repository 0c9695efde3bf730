"""Which model is better, by a table of scores?"""

import numpy as np

from trainsize_engine.core.jobs import single_step
from trainsize_engine.questions.comparison import ranking_summary
from trainsize_engine.questions.given_scores.cards import score_table_cards
from trainsize_engine.questions.given_scores.run import ScoreTable, read_scores
from trainsize_engine.questions.given_scores.settings import RowsAre, ScoresSettings
from trainsize_engine.questions.question import Question, Summary


def _summary(table: ScoreTable) -> Summary:
    models = {
        name: {"mean": np.nanmean(own), "scores": np.count_nonzero(~np.isnan(own))}
        for name, own in zip(table.names, table.scores.T, strict=True)
    }
    rows_are = RowsAre.FOLDS if table.folds else RowsAre.DATA_SETS
    design = {"models": models, "rows_are": rows_are, "folds": table.folds}
    return design | ranking_summary(table.ranking)


QUESTIONS = (
    Question(
        tag="given-scores",
        heading="Which classifier is better?",
        defaults=ScoresSettings(),
        result=ScoreTable,
        run=lambda own, given: single_step("Ranking", read_scores, given.dataset, own),
        cards=score_table_cards,
        summary=_summary,
        command="compare",
        switch="--scores",
        tab="Comparison",
        title="I have a table of scores",
        button="Compare the scores",
        introduction="Open a table with a column for each model, and a row for each data set or "
        "for each fold of a cross-validation.",
    ),
)
