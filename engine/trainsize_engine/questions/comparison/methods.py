"""How an evaluation was made, in sentences for a paper."""

from trainsize_engine.cards.contents import embedding_method
from trainsize_engine.cards.scores import in_sentence
from trainsize_engine.core import words
from trainsize_engine.models.entries import Entry
from trainsize_engine.models.preparation import NOISY_COPIES, Balance
from trainsize_engine.models.registry import MODELS, preparation_method
from trainsize_engine.questions.comparison.evaluation import Evaluation
from trainsize_engine.questions.comparison.settings import Scheme

_BALANCING = {
    Balance.OVERSAMPLE: "rows of smaller classes repeated",
    Balance.UNDERSAMPLE: "rows of larger classes dropped",
    Balance.SMOTE: "smaller classes filled up by SMOTE",
}


def split_sentence(evaluation: Evaluation) -> str:
    plan = evaluation.plan
    if plan is None:
        return ""
    rows = f"{evaluation.tested_rows:,}"
    times = f", repeated {plan.repeats} times" if plan.repeats > 1 else ""
    later = f" (those after {evaluation.trained_until})" if evaluation.trained_until else ""
    one = "subject" if evaluation.has_subjects else "row"
    text = {
        Scheme.KFOLD: f"by stratified {plan.folds}-fold cross-validation{times}",
        Scheme.HOLDOUT: f"on a stratified hold-out{times or f' of {rows} rows'}",
        Scheme.BOOTSTRAP: (
            f"on the rows left out of {words.count(plan.repeats, 'bootstrap sample')}"
        ),
        Scheme.LEAVE_ONE_OUT: f"by leaving out one {one} at a time",
        Scheme.LEAVE_GROUP_OUT: "by leaving out one subject at a time",
        Scheme.BLOCKS: f"in {plan.folds} disjoint blocks, each with its own training and test rows",
        Scheme.TIME: f"on the latest {rows} rows{later}, after training on earlier ones",
        Scheme.TEST_FOLDER: f"on the {rows} pictures of the test folder",
        Scheme.TEST_FILE: f"on the {rows} rows of the test file",
    }[plan.scheme]
    if evaluation.has_subjects and "subject" not in text:
        text += ", with subjects kept whole"
    return f"Tested {text}" + (f" ({plan.why})" if plan.why else "")


def method(evaluation: Evaluation, entries: list[Entry]) -> str:
    settings = evaluation.settings
    if settings is None:
        return ""
    sentences = [
        f"The models were: {'; '.join(dict.fromkeys(map(_entry_method, entries)))}.",
        f"They were {in_sentence(split_sentence(evaluation))}, with seed "
        f"{settings.splitting.seed}.",
        preparation_method(entry.model for entry in entries),
        embedding_method(evaluation.embedded_by),
    ]
    if any(e.model == "knn" and e.preparation and e.preparation.noise for e in entries):
        sentences.append("Noisy copies seldom help nearest neighbours.")
    return " ".join(filter(None, sentences))


def _entry_method(entry: Entry) -> str:
    model, how, grid = MODELS[entry.model], entry.preparation, entry.grid()
    steps = []
    for parameter in model.parameters:
        tried = dict.fromkeys(point.get(parameter.name, parameter.default) for point in grid)
        values = words.listed((f"{value:g}" for value in tried), 20, "or")
        is_automatic = not parameter.default and list(tried) == [0]
        steps.append(
            f"{in_sentence(parameter.label)} {'set from the data' if is_automatic else values}"
        )
    if how and how.balance:
        steps.append(f"{_BALANCING[how.balance]} until the classes were equal")
        if model.gives_probabilities:
            steps.append("probabilities corrected to the true shares by an inner cross-validation")
    if how and how.noise:
        steps.append(
            f"{NOISY_COPIES} copies of each row with normal noise of {how.noise:g} standard "
            "deviations"
        )
    if how and how.images:
        steps.append("a turned, a shifted and a thickened copy of each image")
    return model.method + (f", with {words.listed(steps, 20)}" if steps else "")
