"""Parse the command line."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from trainsize_engine.commands.choices import add_choice_options
from trainsize_engine.commands.options import COMMANDS, READING, Command, Option
from trainsize_engine.core.errors import InputError, require
from trainsize_engine.core.notation import value_at, with_values
from trainsize_engine.core.words import capitalised
from trainsize_engine.reading.table import ReadOptions

T = TypeVar("T")

TRAINING_COMMANDS = ("size", "evaluate")


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{capitalised(message)}; see {self.prog} --help.")


def make_parser() -> ArgumentParser:
    parser = _Parser("trainsize-cli", description="The analyses of TrainSize, for scripts.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    inspect = commands.add_parser("inspect", help="what is in a table, and how it was read")
    inspect.set_defaults(name="inspect")
    _add_common(inspect, [True], ())
    report = commands.add_parser("report", help="print a saved study, or write its report")
    report.set_defaults(name="report")
    report.add_argument("file", type=Path, metavar="STUDY")
    _add_common(report, [], ())
    plan = commands.add_parser("plan", help="sizes for when there is no data yet")
    plans = plan.add_subparsers(required=True, metavar="CALCULATOR")
    for name, summary in {command.name: command.help for command in COMMANDS}.items():
        under = plans if name.startswith("plan ") else commands
        own = under.add_parser(name.split()[-1], help=summary, description=summary)
        own.set_defaults(name=name)
        forms = [command for command in COMMANDS if command.name == name]
        options = {o.flag: (o, form) for form in (*forms, forms[0]) for o in form.options}
        group = own.add_argument_group("settings")
        for option, form in options.values():
            is_typed_in = option.required or option.flag == form.switch
            _add_option(group, option, None if is_typed_in else form.defaults)
        own.add_argument("--workers", metavar="N", help="worker processes (default: one a core)")
        if name in TRAINING_COMMANDS:
            own.add_argument(
                "--scheduler", metavar="ADDRESS", help="send the data to this Dask cluster to train"
            )
        if name in ("size", "sweep"):
            own.add_argument(
                "--save-sample",
                type=Path,
                metavar="OUT",
                help="save a sample of the recommended size, as .csv, .tsv or .xlsx",
            )
        if name == "evaluate":
            own.add_argument(
                "--save-predictions",
                type=Path,
                metavar="OUT",
                help="save the predictions, as .csv, .tsv or .xlsx",
            )
        _add_common(own, [form.needs_file for form in forms], options)
    return parser


def chosen_command(given: Namespace) -> Command:
    """The form of the command that the options ask for. Options of other forms are refused."""
    forms = [command for command in COMMANDS if command.name == given.name]
    switched = [
        form for form in forms if form.switch and getattr(given, form.switch) not in (None, False)
    ]
    command = next(iter(switched), forms[0])
    usage = " ".join(filter(None, (command.name, command.switch)))
    own = {option.flag for option in command.options}
    for option in (option for form in forms for option in form.options):
        is_given = getattr(given, option.flag) is not None
        require(option.flag in own or not is_given, f"{option.flag} does not go with {usage}.")
    for option in command.options:
        require(not option.required or getattr(given, option.flag), f"{usage} needs {option.flag}.")
    has_file = getattr(given, "file", None) is not None
    require(
        has_file == command.needs_file, f"{usage} {'takes no' if has_file else 'needs a'} FILE."
    )
    return command


def read_settings(given: Namespace, options: Iterable[Option], defaults: T) -> T:
    values: dict[str, object] = {}
    for option in options:
        text = getattr(given, option.flag)
        if text is not None:
            try:
                value = option.spelling.parse(text) if option.spelling else text
            except InputError as error:
                raise InputError(f"{option.flag}: {error}") from error
            values |= dict.fromkeys(option.paths.split(), value)
    return with_values(defaults, values)


def _add_common(parser: ArgumentParser, needs_file: list[bool], flags: Iterable[str]) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")
    parser.add_argument("--report", type=Path, metavar="OUT", help="write a .pdf, .html or .xlsx")
    parser.add_argument("--save", type=Path, metavar="OUT.trainsize", help="save the study")
    if "--seed" not in flags:
        parser.add_argument("--seed", metavar="N", help="has no effect: nothing here is random")
    if any(needs_file):
        parser.add_argument(
            "file", type=Path, metavar="FILE", nargs=None if all(needs_file) else "?"
        )
        add_choice_options(parser)
        group = parser.add_argument_group("reading")
        for option in READING:
            _add_option(group, option, ReadOptions())


def _add_option(group: Any, option: Option, defaults: object | None) -> None:
    if option.spelling is None:
        group.add_argument(
            option.flag, dest=option.flag, action=BooleanOptionalAction, help=option.help
        )
        return
    default = defaults and value_at(defaults, option.paths.split()[0])
    shown = f" (default: {option.spelling.spell(default)})" if default not in (None, ()) else ""
    group.add_argument(option.flag, dest=option.flag, metavar="VALUE", help=option.help + shown)
