"""Carry out a parsed command."""

import sys
import time
from argparse import Namespace
from typing import TypeVar

from trainsize_engine.analysis import analyse, slow_warning
from trainsize_engine.cli.choices import read_choices
from trainsize_engine.cli.options import READING
from trainsize_engine.cli.parser import chosen_command, read_settings
from trainsize_engine.cli.summaries import as_json, dataset_summary, result_summary
from trainsize_engine.data.dataset import Dataset
from trainsize_engine.data.loading import read_file
from trainsize_engine.data.roles import arrange
from trainsize_engine.data.table import ReadOptions
from trainsize_engine.errors import require
from trainsize_engine.jobs import Job, Update, finish
from trainsize_engine.learning.workers import LocalWorkers
from trainsize_engine.report.cards import cards_of
from trainsize_engine.report.dataset_cards import dataset_cards
from trainsize_engine.report.plain import as_text
from trainsize_engine.typed import WHOLE

T = TypeVar("T")


def run(given: Namespace) -> str:
    """What the command prints."""
    if given.name == "inspect":
        dataset = _open(given)
        return as_json(dataset_summary(dataset)) if given.json else as_text(dataset_cards(dataset))
    command = chosen_command(given)
    settings = read_settings(given, command.options, command.defaults)
    count = given.workers and WHOLE.parse(given.workers)
    require(count is None or 1 <= count <= 60, "Use 1 to 60 workers.")
    with LocalWorkers(count) as workers:
        if given.name in ("size", "evaluate"):
            workers.executor()  # they start while the file is read
        used = _open(given) if command.needs_file else None
        if used and given.name == "size" and not given.no_target:
            require(
                used.target or used.table.rows < 2,
                "No column holds classes to predict. Name one with --target, or use --no-target.",
            )
        if warning := slow_warning(settings, used, workers):
            print(warning, file=sys.stderr)
        result = _with_progress(analyse(settings, used, workers))
    if given.json:
        about = used and {
            "target": used.target and used.target.name,
            "notes": [n.text for n in used.notes],
        }
        return as_json(result_summary(result) | (about or {}))
    about_data = (
        dataset_cards(used, brief=True)
        if used and given.name not in ("compare", "forecast")
        else []
    )
    return as_text([*cards_of(result, every_model=True), *about_data])


def _open(given: Namespace) -> Dataset:
    options, choices = read_settings(given, READING, ReadOptions()), read_choices(given)
    return arrange(_with_progress(read_file(given.file, options)), choices)


def _with_progress(job: Job[T]) -> T:
    """A terminal gets one line that rewrites itself, and a log a line every few seconds."""
    is_terminal = sys.stderr.isatty()
    last = time.monotonic()

    def show(update: Update) -> None:
        nonlocal last
        if time.monotonic() - last > (0.2 if is_terminal else 3):
            last = time.monotonic()
            line = f"{update.message} ({update.fraction:.0%})"
            print(f"{line:<60}", end="\r" if is_terminal else "\n", file=sys.stderr, flush=True)

    try:
        return finish(job, show)
    finally:
        if is_terminal:
            print(" " * 60, end="\r", file=sys.stderr)
