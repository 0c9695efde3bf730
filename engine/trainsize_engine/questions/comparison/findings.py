"""After the verdict: train on all rows, and find what the recommended model goes by."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from trainsize_engine.core.arrays import Ints, stream
from trainsize_engine.core.errors import InputError
from trainsize_engine.core.jobs import Job, Update, part
from trainsize_engine.execution.workers import Failure, Workers
from trainsize_engine.features.problem import Problem, stratified_sample
from trainsize_engine.models.cutoff import Cutoff
from trainsize_engine.models.kept import Kept, with_room_for_new_values
from trainsize_engine.models.training import Recipe, Trained, train_entry
from trainsize_engine.questions.comparison import importance
from trainsize_engine.questions.comparison.effects import effect_of
from trainsize_engine.questions.comparison.equation import equation_of
from trainsize_engine.questions.comparison.evaluation import Evaluation
from trainsize_engine.questions.comparison.naming import labels
from trainsize_engine.questions.comparison.setting_up import SetUp
from trainsize_engine.questions.comparison.splits import Splits
from trainsize_engine.stats.association import related_groups
from trainsize_engine.stats.measures import Metric

_QUICK_FIT = 1.0  # estimated seconds; a slower model is kept only if it is recommended or asked for
_EFFECTS = 3


@dataclass(frozen=True, eq=False)
class _WholeTask:
    """Train on the rows of the table, which come before those of any test file."""

    key: str
    recipe: Recipe
    rows: int


def with_findings(
    ready: SetUp, result: Evaluation, model: str, workers: Workers, earlier: Evaluation | None
) -> Job[Evaluation]:
    """What `earlier` found with the same fits is not worked out again."""
    known: dict[str, Trained] = {}
    if earlier and earlier.kept and result.is_trained_like(earlier):
        is_judged_alike = earlier.scorer == result.scorer
        known = {
            k: v for k, v in earlier.kept.models.items() if is_judged_alike and k in result.models
        }
        found = earlier.importance
        if known and found and (found.model, found.metric) == (model, _metric(ready)):
            result = replace(result, importance=found, effects=earlier.effects)
    quick = (key for key in result.models if ready.seconds[key] < _QUICK_FIT)
    wanted = dict.fromkeys([model, *known, *quick])
    splits, shuffles = importance.shuffling_splits(ready.splits), []
    if result.importance is None and (len(ready.dataset.inputs) > 1 or not ready.dataset.contents):
        groups = yield from part(_related_inputs(ready), 0, 0.05)
        recipe = ready.recipes[model]
        recipe = replace(recipe, scorer=replace(recipe.scorer, metric=_metric(ready)))
        recipe = replace(recipe, cutoff=Cutoff()) if _metric(ready) is Metric.AUC else recipe
        shuffles = importance.shuffle_tasks(splits, recipe, groups)
    tasks = [*_whole_tasks(ready, (key for key in wanted if key not in known)), *shuffles]
    done = yield from part(_run(splits, tasks, workers, result), 0.05, 0.9)
    known |= {task.key: own for task, own in done.items() if isinstance(task, _WholeTask)}
    problem = _own_problem(ready)
    kept = Kept.of(ready.dataset, problem.examples, {key: known[key] for key in wanted})
    if shuffles:
        sources, folds = ready.dataset.input_sources, [done[task] for task in shuffles]
        found = importance.gathered(folds, shuffles[0], splits.problem, sources, model)
        effects = []
        for each in found.drops[:_EFFECTS] if found else ():
            yield Update(0.95, "Tracing the effects")
            if each.drop <= each.error:
                break
            effects.append(effect_of(each.columns, ready.dataset, problem.examples, known[model]))
        result = replace(result, importance=found, effects=tuple(filter(None, effects)))
    straight = (key for key in wanted if ready.recipes[key].entry.model == "logistic")
    equation = None
    if key := next(straight, None):
        yield Update(0.98, "Writing out the equation")
        equation = equation_of(key, known[key], ready.dataset, problem)
    return replace(result, kept=kept, equation=equation)


def with_kept(
    ready: SetUp, result: Evaluation, keys: list[str], workers: Workers
) -> Job[Evaluation]:
    """Train more models on all rows."""
    done = yield from _run(ready.splits, tasks := _whole_tasks(ready, keys), workers, result)
    models = (result.kept.models if result.kept else {}) | {task.key: done[task] for task in tasks}
    return replace(result, kept=Kept.of(ready.dataset, _own_problem(ready).examples, models))


def _metric(ready: SetUp) -> Metric:
    """For two classes AUC, unless another score was asked for: small drops drown in their noise."""
    is_open = ready.settings.metric is None and len(ready.blank.classes) == 2
    return Metric.AUC if is_open else ready.blank.scorer.metric


def _related_inputs(ready: SetUp) -> Job[Ints]:
    examples = ready.splits.problem.examples
    size = int(np.clip(4_000_000 // len(examples.levels), 150, 2000))
    inputs = examples.inputs[stratified_sample(examples.labels, size, stream(0))]
    sources = np.unique_inverse(ready.dataset.input_sources).inverse_indices
    return related_groups(inputs, examples.levels, sources)


def _whole_tasks(ready: SetUp, keys: Iterable[str]) -> list[_WholeTask]:
    return [_WholeTask(key, ready.recipes[key], _own_count(ready)) for key in keys]


def _own_count(ready: SetUp) -> int:
    return int(ready.splits.problem.rows.searchsorted(ready.own_rows))


def _own_problem(ready: SetUp) -> Problem:
    return _first_rows(ready.splits.problem, _own_count(ready))


def _first_rows(problem: Problem, count: int) -> Problem:
    examples = with_room_for_new_values(problem.examples.take(slice(count)))
    groups = None if problem.groups is None else problem.groups[:count]
    groups = None if groups is None else np.unique_inverse(groups).inverse_indices
    return Problem(examples, problem.positive, groups, problem.rows[:count])


def _run(
    splits: Splits, tasks: Sequence[Any], workers: Workers, result: Evaluation
) -> Job[dict[Any, Any]]:
    done: dict[Any, Any] = {}
    if not tasks:
        return done
    with workers.share(splits) as shared, closing(workers.run(_work, shared, tasks)) as run:
        for finished in run:
            for task, outcome in finished:
                if isinstance(outcome, Failure):
                    label = labels(result).get(getattr(task, "key", ""), "The model")
                    raise InputError(f"{label} could not be trained again: {outcome.reason}.")
                done[task] = outcome
            yield Update(len(done) / len(tasks), "Training on all rows, and weighing the columns")
    return done


def _work(
    splits: Splits, task: _WholeTask | importance.ShuffleTask
) -> Trained | importance.Shuffled:
    if isinstance(task, importance.ShuffleTask):
        return importance.shuffle_columns(splits, task)
    problem, rng = _first_rows(splits.problem, task.rows), stream(splits.seed, 0, 3)
    return train_entry(problem, np.arange(task.rows), task.recipe, rng).trained.as_numbers()
