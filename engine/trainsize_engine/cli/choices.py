"""The options that set kinds, roles and classes."""

from argparse import ArgumentParser, Namespace

from trainsize_engine.data.dataset import Choices, Role
from trainsize_engine.data.table import Kind
from trainsize_engine.errors import require
from trainsize_engine.typed import NAMES, WHOLE, one_of


def add_choice_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("columns")
    group.add_argument("--target", metavar="COLUMN", help="the column to predict")
    group.add_argument("--no-target", action="store_true", help="predict nothing")
    group.add_argument("--group", metavar="COLUMN", help="the column that names subjects")
    group.add_argument("--ignore", metavar="COLUMNS", default="", help="columns to leave out")
    group.add_argument("--use", metavar="COLUMNS", default="", help="columns to use as inputs")
    group.add_argument("--kind", metavar="COLUMN=KIND", action="append", help=", ".join(Kind))
    group.add_argument(
        "--merge", nargs=2, metavar=("CLASS", "INTO"), action="append", help="merge two classes"
    )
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
    return Choices(
        roles,
        {name: one_of(Kind).parse(kind) for name, _, kind in kinds},
        given.no_target,
        dict(given.merge or ()),
        given.cut_into and WHOLE.parse(given.cut_into),
        given.positive,
        not given.split_copies,
    )
