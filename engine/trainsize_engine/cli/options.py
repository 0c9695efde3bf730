"""The options of each command, tied to the settings that they set."""

from dataclasses import dataclass
from typing import Any

from trainsize_engine.analysis import Settings
from trainsize_engine.sizing.sizing import SizingSettings
from trainsize_engine.sizing.sweep import SweepSettings
from trainsize_engine.stats.scores import Metric
from trainsize_engine.typed import NAMES, NUMBER, TEXT, WHOLE, Spelling, list_of, one_of


@dataclass(frozen=True)
class Option:
    """`paths` are the settings that it sets. With no spelling it is a switch with a --no- twin."""

    flag: str
    paths: str
    spelling: Spelling | None
    help: str

    def under(self, prefix: str) -> "Option":
        return Option(self.flag, f"{prefix}.{self.paths}", self.spelling, self.help)


@dataclass(frozen=True)
class Command:
    name: str
    help: str
    defaults: Settings
    options: tuple[Option, ...]


def _separator(text: str) -> Any:
    return {"tab": "\t", "\\t": "\t", "space": " "}.get(text, text)


READING = (
    Option("--sheet", "sheet", TEXT, "the sheet of a workbook, or the table in a zip file"),
    Option("--encoding", "encoding", TEXT, "the text encoding, such as utf-8 or shift_jis"),
    Option("--separator", "separator", Spelling(_separator), "a character, tab or space"),
    Option("--skip-rows", "skip_rows", WHOLE, "how many rows stand above the table"),
    Option("--header", "header", None, "whether the first row names the columns"),
    Option("--decimal", "decimal", TEXT, "the decimal mark: . or ,"),
    Option("--day-first", "day_first", None, "whether 01/02/2024 is the first of February"),
    Option("--merge-case", "merge_case", None, "whether labels that differ in case are one"),
)
_SIZES = Option("--sizes", "sizes", list_of(WHOLE), "the sample sizes to try")
_SEED = Option("--seed", "seed", WHOLE, "the random seed")
_CELLS = (
    Option("--columns", "columns", NAMES, "the columns whose values make the cells"),
    Option("--bins", "bins", WHOLE, "how many ranges numbers are cut into"),
    Option(
        "--outlier-threshold",
        "outlier_thresholds",
        list_of(NUMBER),
        "λ: rarer cells are pooled; each value gets a curve",
    ),
    Option("--tolerance", "tolerance", NUMBER, "ε: how near its limit the spread must stay"),
    Option("--samples", "samples", WHOLE, "z: simulated samples for each size"),
    Option("--simulate", "simulate", None, "whether to draw the simulated points"),
)

COMMANDS = (
    Command(
        "sweep",
        "the size at which a sample represents the table",
        SweepSettings(),
        (*_CELLS, _SIZES, _SEED),
    ),
    Command(
        "size",
        "how many rows the models need",
        SizingSettings(sweep=SweepSettings(simulate=False)),
        (
            Option("--models", "curves.models", NAMES, "the models to train"),
            Option("--metric", "curves.metric", one_of(Metric), ", ".join(Metric)),
            Option("--within", "curves.within", NUMBER, "δ: the loss that is close enough"),
            _SIZES.under("curves"),
            Option("--repeats", "curves.repeats", WHOLE, "repeats for each size"),
            Option("--test-rows", "curves.test_rows", WHOLE, "rows to score on"),
            Option("--seed", "curves.seed sweep.seed", WHOLE, _SEED.help),
            *(option.under("sweep") for option in _CELLS),
            Option("--sweep-sizes", "sweep.sizes", _SIZES.spelling, "the sizes of the sweep"),
        ),
    ),
)
