"""The command that repeats a run."""

import shlex
from pathlib import PureWindowsPath

from trainsize_engine.commands.choices import choice_arguments
from trainsize_engine.commands.options import COMMANDS, READING, Command, Option
from trainsize_engine.core.notation import value_at, with_values
from trainsize_engine.questions.analysis import Settings
from trainsize_engine.reading.table import ReadOptions, Table
from trainsize_engine.study.file import chosen_test_file
from trainsize_engine.study.record import Run

STUDY_PLACEHOLDER = "study.trainsize"


def without_folders(settings: Settings, table: Table | None) -> Settings:
    """The settings as a report shows them. A folder's name can give away a person or a project."""
    if (path := chosen_test_file(settings)) is None:
        return settings
    name = PureWindowsPath(path).name  # it knows both kinds of slash
    if table and name.lower() == table.name.lower():
        name = f"test/{name}"  # or the command would test on the training rows
    return with_values(settings, {"splitting.test_file": name})


def repeat_command(run: Run, table: Table | None) -> str:
    """It names files without their folders. A table that is no file is read from the study."""
    command = next(command for command in COMMANDS if _fits(command, run))
    arguments = command.name.split()
    settings = without_folders(run.settings, table)
    if command.needs_file and run.basis is not None and table is not None:
        arguments.append(table.name if table.path else STUDY_PLACEHOLDER)
        if arguments[-1].startswith("-"):
            arguments[-1] = f"./{arguments[-1]}"
        arguments += choice_arguments(run.basis.choices)
        if table.path:
            arguments += [a for o in READING for a in _spelled(o, run.basis.options, ReadOptions())]
    for option in command.options:
        is_needed = option.required or option.flag == command.switch
        arguments += _spelled(option, settings, None if is_needed else command.defaults)
    return shlex.join(["trainsize-cli", *arguments])


def _fits(command: Command, run: Run) -> bool:
    is_pilot = [
        getattr(each, "goal", None) is not None for each in (command.defaults, run.settings)
    ]
    return type(command.defaults) is type(run.settings) and is_pilot[0] == is_pilot[1]


def _spelled(option: Option, settings: object, defaults: object | None) -> list[str]:
    """The option, unless it has its default value."""
    if not option.paths:
        return [option.flag]
    path = option.paths.split()[0]
    value = value_at(settings, path)
    if defaults is not None and value == value_at(defaults, path):
        return []
    if option.spelling is None:
        return [option.flag if value else f"--no-{option.flag[2:]}"]
    return [f"{option.flag}={'' if value is None else option.spelling.spell(value)}"]
