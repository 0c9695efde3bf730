"""Parse the command line."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import NoReturn, TypeVar

from trainsize_engine.cli.choices import add_choice_options
from trainsize_engine.cli.options import COMMANDS, READING, Option
from trainsize_engine.data.table import ReadOptions
from trainsize_engine.errors import InputError
from trainsize_engine.typed import value_at, with_values
from trainsize_engine.words import capitalised

T = TypeVar("T")


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{capitalised(message)}; see {self.prog} --help.")


def make_parser() -> ArgumentParser:
    parser = _Parser("trainsize-cli", description="The analyses of TrainSize, for scripts.")
    commands = parser.add_subparsers(dest="name", required=True, metavar="COMMAND")
    inspect = commands.add_parser("inspect", help="what is in a table, and how it was read")
    inspect.add_argument("--seed", help="accepted for uniformity; reading uses no randomness")
    _add_data_options(inspect)
    for command in COMMANDS:
        own = commands.add_parser(command.name, help=command.help, description=command.help)
        own.set_defaults(command=command)
        _add_options(own, "settings", command.options, command.defaults)
        own.add_argument("--workers", metavar="N", help="worker processes (default: one a core)")
        _add_data_options(own)
    return parser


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


def _add_data_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")
    add_choice_options(parser)
    _add_options(parser, "reading", READING, ReadOptions())


def _add_options(
    parser: ArgumentParser, title: str, options: Iterable[Option], defaults: object
) -> None:
    group = parser.add_argument_group(title)
    for option in options:
        if option.spelling is None:
            group.add_argument(
                option.flag, dest=option.flag, action=BooleanOptionalAction, help=option.help
            )
            continue
        default = value_at(defaults, option.paths.split()[0])
        shown = f" (default: {option.spelling.spell(default)})" if default not in (None, ()) else ""
        group.add_argument(option.flag, dest=option.flag, metavar="VALUE", help=option.help + shown)
