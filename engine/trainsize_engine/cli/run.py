"""Carry out a parsed command."""

import sys
import time
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from trainsize_engine.cards.dataset import dataset_cards
from trainsize_engine.cards.plain import as_text
from trainsize_engine.cli.parser import chosen_question, read_settings
from trainsize_engine.cli.summaries import (
    as_json,
    dataset_summary,
    doubt_summary,
    doubts_as_text,
    study_summary,
)
from trainsize_engine.commands.choices import read_choices
from trainsize_engine.core import words
from trainsize_engine.core.errors import InputError, require
from trainsize_engine.core.files import check_outputs
from trainsize_engine.core.jobs import Job, Update, finish
from trainsize_engine.core.notation import WHOLE
from trainsize_engine.core.scratch import clear_leftovers
from trainsize_engine.core.settings import suited
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.dataset.embedding import lacking_embeddings, with_embeddings
from trainsize_engine.dataset.roles import arrange
from trainsize_engine.execution.cluster import ClusterWorkers, sending_notice
from trainsize_engine.execution.local import LocalWorkers
from trainsize_engine.execution.workers import Workers
from trainsize_engine.export.cells import check_table_name
from trainsize_engine.export.rows import (
    remainder_path,
    sample_seed,
    save_new_rows,
    save_predictions,
    save_sample,
)
from trainsize_engine.export.saving import check_report_name, export_report
from trainsize_engine.pretrained.catalogue import Pretrained
from trainsize_engine.pretrained.store import NotFetched, adopt, fetch, is_here
from trainsize_engine.questions.comparison import (
    Evaluation,
    needed_models,
    predict_file,
    predictions_card,
    predictions_summary,
    usual_model,
)
from trainsize_engine.questions.registry import analyse, slow_warning
from trainsize_engine.reading.loading import read_file
from trainsize_engine.reading.table import Note, ReadOptions
from trainsize_engine.study.file import SUFFIX, is_study, open_study, save_study
from trainsize_engine.study.record import Study, begin

T = TypeVar("T")


def run(given: Namespace, started: Workers | None = None) -> str:
    """What the command prints. Workers that have `started` serve unless it names others."""
    clear_leftovers()
    _check_outputs(given)
    if given.name == "predict":
        return _predict(given)
    if given.name == "report":
        study = _open_study(given)
    elif given.name == "inspect":
        study = Study(_open(given))
    else:
        study = _analyse(given, started)
    _write_outputs(given, study)

    dataset = study.dataset
    if given.name == "inspect" and dataset:
        first, *others = dataset_cards(dataset, examples=True)
        cards = [first, *doubts_as_text(dataset.doubts), *others]
        return as_json(dataset_summary(dataset)) if given.json else as_text(cards)
    if given.json and given.name == "report":
        return as_json(study_summary(study))
    doubts = study.doubts if given.name != "report" else ()
    if given.json:
        about = dataset_summary(dataset) if dataset else {}
        about = {key: about[key] for key in ("target", "notes") if about}
        questions = {"questions": [*map(doubt_summary, doubts)]} if dataset else {}
        return as_json(study.runs[0].answer.summary | about | questions)
    cards = [replace(c, status=study.marks(r)) for r in study.runs for c in r.answer.cards]
    if dataset and given.name not in ("compare", "forecast"):
        cards += dataset_cards(dataset, brief=True, examples=given.name != "report")
    return as_text([*cards, *doubts_as_text(doubts)])


def _predict(given: Namespace) -> str:
    """With the latest comparison that holds the model."""
    study = _open_study(given)
    runs = [r for r in study.runs if isinstance(r.result, Evaluation) and r.result.settings]
    require(runs, f"{words.quoted(given.file.name)} holds no comparison. Save one with evaluate.")
    used = max(reversed(runs), key=lambda r: (given.model in r.result.models, r.result.complete))
    dataset = study.dataset if used.is_on(study.dataset) else None
    for model in needed_models(used.result, given.model or usual_model(used.result)).values():
        _get(given, model)
    with _workers(given) if given.scheduler else LocalWorkers(1) as workers:
        new = _with_progress(predict_file(used.result, given.model, given.new, dataset, workers))
    now = replace(used, result=new.evaluation)
    _write_outputs(given, replace(study, runs=tuple(now if r is used else r for r in study.runs)))
    if given.out:
        _with_progress(save_new_rows(new, given.out))
    if given.json:
        return as_json(predictions_summary(new))
    return as_text([replace(predictions_card(new), status=study.status(used))])


def _analyse(given: Namespace, started: Workers | None) -> Study:
    question = chosen_question(given)
    read_settings(given, question.defaults)  # a bad option is refused before the file is read
    if started and (given.workers is not None or getattr(given, "scheduler", None) is not None):
        started.close()
        started = None
    with started or _workers(given) as workers:
        if question.costs:
            workers.executor()  # they start while the file is read
        dataset = _open(given) if question.needs_table else None
        settings = read_settings(given, suited(question.defaults, dataset))
        if dataset and given.name == "size" and not dataset.choices.no_target:
            require(
                dataset.target or dataset.table.rows < 2,
                "No column holds classes to predict. Name one with --target, or use --no-target.",
            )
        if warning := slow_warning(settings, dataset, workers):
            print(warning, file=sys.stderr)
        begun = begin(settings, dataset)
        return Study(dataset, (begun.end(_with_progress(analyse(settings, dataset, workers))),))


def _workers(given: Namespace) -> Workers:
    if (address := getattr(given, "scheduler", None)) is not None:
        require(given.workers is None, "--workers does not go with --scheduler.")
        cluster = ClusterWorkers(address)
        cluster.executor()
        print(sending_notice(address), file=sys.stderr)
        return cluster
    count = given.workers and WHOLE.parse(given.workers)
    require(count is None or 1 <= count <= 60, "Use 1 to 60 workers.")
    return LocalWorkers(count)


def _open(given: Namespace) -> Dataset:
    """Texts are embedded only on request. Pictures must be, so a model that is here is used."""
    dataset = _open_table(given)
    is_asked = given.pretrained or given.model_folder is not None
    wanted = {
        name: model
        for name, model in lacking_embeddings(dataset).items()
        if is_asked
        or (
            model.takes == "pictures"
            and given.name not in ("inspect", "compare")
            and is_here(model)
        )
    }
    for model in dict.fromkeys(wanted.values()):
        try:
            _get(given, model)
        except NotFetched as fault:
            if model.takes == "pictures":
                raise
            print(f"{fault} Going on with word counts.", file=sys.stderr)
            dataset = replace(dataset, notes=(*dataset.notes, Note(str(fault))))
            wanted = {name: own for name, own in wanted.items() if own is not model}
    return replace(dataset, table=_with_progress(with_embeddings(dataset.table, wanted)))


def _get(given: Namespace, model: Pretrained) -> None:
    if given.model_folder and not is_here(model):
        _with_progress(adopt(model, given.model_folder))
    elif given.pretrained:
        _with_progress(fetch(model))


def _open_table(given: Namespace) -> Dataset:
    options, name = read_settings(given, ReadOptions()), words.quoted(given.file.name)
    if not is_study(given.file):
        choices = read_choices(given)
        return arrange(_with_progress(read_file(given.file, options)), choices)
    require(options == ReadOptions(), f"{name} holds a table that is read already. Give its file.")
    saved = _open_study(given).dataset
    if saved is None:
        raise InputError(f"{name} holds no table.")
    choices = read_choices(given, saved)
    return saved if choices == saved.choices else arrange(saved.table, choices)


def _open_study(given: Namespace) -> Study:
    study = _with_progress(open_study(given.file))
    _check_outputs(given, *study.input_files())
    if study.unread:
        print(study.unread_notice, file=sys.stderr)
    return study


def _outputs(given: Namespace) -> dict[str, Path]:
    names = ("save", "report", "save_sample", "save_predictions", "out")
    return {name: path for name in names if (path := getattr(given, name, None))}


def _check_outputs(given: Namespace, *inputs: Path) -> None:
    """Refuse a bad name before the work, not after it."""
    outputs = _outputs(given)
    if "report" in outputs:
        check_report_name(outputs["report"])
    require(
        "save" not in outputs or is_study(outputs["save"]), f"A study's name must end in {SUFFIX}."
    )
    for name in outputs.keys() & {"save_sample", "save_predictions", "out"}:
        check_table_name(outputs[name])
    unasked = [remainder_path(outputs["save_sample"])] if "save_sample" in outputs else []
    named = [
        Path(file) for key in ("file", "new", "--test-file") if (file := getattr(given, key, None))
    ]
    check_outputs([*outputs.values(), *unasked], [*named, *inputs])
    for path in unasked:
        require(
            not path.exists(),
            f"{words.quoted(path.name)} exists already. Move it, or give the sample another name.",
        )


def _write_outputs(given: Namespace, study: Study) -> None:
    outputs, result = _outputs(given), study.runs[-1].result if study.runs else None
    if path := outputs.get("save"):
        _with_progress(save_study(study, path))
    if path := outputs.get("report"):
        _with_progress(export_report(study, path))
    if (path := outputs.get("save_predictions")) and isinstance(result, Evaluation):
        _with_progress(save_predictions(result, path))
    if (path := outputs.get("save_sample")) and study.dataset:
        if size := study.runs[-1].answer.sample_rows:
            seed = sample_seed(study.runs[-1].settings)
            _with_progress(save_sample(study.dataset, size, path, seed))
        else:
            print("No sample was saved, since no size is recommended.", file=sys.stderr)


def _with_progress(job: Job[T]) -> T:
    """A terminal gets one line that rewrites itself, and a log a line every few seconds."""
    is_terminal = sys.stderr.isatty()
    last = time.monotonic()

    def show(update: Update) -> None:
        nonlocal last
        if time.monotonic() - last > (0.2 if is_terminal else 3):
            last = time.monotonic()
            line = f"{update.message} ({update.fraction:.0%})"
            print(
                f"{line:<60}" if is_terminal else line,
                end="\r" if is_terminal else "\n",
                file=sys.stderr,
                flush=True,
            )

    try:
        return finish(job, show)
    finally:
        if is_terminal:
            print(" " * 60, end="\r", file=sys.stderr)
