"""The options that set kinds, roles and classes."""

from argparse import ArgumentParser, Namespace

from trainsize_engine.core.errors import require
from trainsize_engine.core.notation import NAMES, WHOLE, one_of
from trainsize_engine.dataset.dataset import Choices, Role
from trainsize_engine.reading.table import Kind

_ROLE_FLAGS = {
    "target": Role.TARGET,
    "group": Role.GROUP,
    "ignore": Role.IGNORED,
    "use": Role.FEATURE,
}


def add_choice_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("columns")
    group.add_argument("--target", metavar="COLUMN", help="the column to predict")
    group.add_argument("--no-target", action="store_true", help="predict nothing")
    group.add_argument("--group", metavar="COLUMN", help="the column that names subjects")
    group.add_argument("--ignore", metavar="COLUMNS", default="", help="columns to leave out")
    group.add_argument("--use", metavar="COLUMNS", default="", help="columns to use as inputs")
    group.add_argument("--kind", metavar="COLUMN=KIND", action="append", help=", ".join(Kind))
    group.add_argument("--merge", metavar="CLASS,INTO", action="append", help="merge two classes")
    group.add_argument("--cut-into", metavar="N", help="cut a numeric target into N classes")
    group.add_argument("--positive", metavar="CLASS", help="the positive class")
    group.add_argument(
        "--split-copies", action="store_true", help="let exact copies of a row be parted"
    )


def read_choices(given: Namespace) -> Choices:
    roles = dict.fromkeys(NAMES.parse(given.ignore), Role.IGNORED)
    roles |= dict.fromkeys(NAMES.parse(given.use), Role.FEATURE)
    require(
        given.target is None or given.target != given.group,
        "The column to predict cannot also name the subjects.",
    )
    for name, role in ((given.target, Role.TARGET), (given.group, Role.GROUP)):
        if name is not None:
            roles[name] = role
    kinds = [text.rpartition("=") for text in given.kind or ()]
    merges = [NAMES.parse(text) for text in given.merge or ()]
    require(all(len(pair) == 2 for pair in merges), "--merge takes two classes, such as mild,ill.")
    return Choices(
        roles,
        {name: one_of(Kind).parse(kind) for name, _, kind in kinds},
        given.no_target,
        dict(merges),
        given.cut_into and WHOLE.parse(given.cut_into),
        given.positive,
        not given.split_copies,
    )


def choice_arguments(choices: Choices) -> list[str]:
    """The options that `read_choices` turns back into these choices."""
    arguments = []
    for flag, role in _ROLE_FLAGS.items():
        names = tuple(name for name, own in choices.roles.items() if own is role)
        is_single = role in (Role.TARGET, Role.GROUP)
        arguments += [f"--{flag}={names[0] if is_single else NAMES.spell(names)}"] if names else []
    arguments += [f"--kind={name}={kind}" for name, kind in choices.kinds.items()]
    arguments += [f"--merge={NAMES.spell(pair)}" for pair in choices.merged.items()]
    for flag, value in (("--cut-into", choices.cut_into), ("--positive", choices.positive)):
        arguments += [] if value is None else [f"{flag}={value}"]
    arguments += ["--no-target"] * choices.no_target
    return arguments + ["--split-copies"] * (not choices.keep_duplicates_together)
