"""The options that set kinds, roles and classes."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from trainsize_engine.core.errors import require
from trainsize_engine.core.notation import NAMES, NUMBER, WHOLE, list_of, one_of
from trainsize_engine.dataset.dataset import Choices, Dataset, Role
from trainsize_engine.dataset.doubts import with_codes
from trainsize_engine.dataset.roles import with_role, without_target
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
    group.add_argument("--ignore", metavar="COLUMNS", action="append", help="columns to leave out")
    group.add_argument("--use", metavar="COLUMNS", action="append", help="columns to use as inputs")
    group.add_argument("--kind", metavar="COLUMN=KIND", action="append", help=", ".join(Kind))
    for flag, meaning in (("--missing", "stand for no value"), ("--real", "only look like that")):
        group.add_argument(
            flag, metavar="[COLUMN=]CODES", action="append", help=f"codes that {meaning}"
        )
    group.add_argument(
        "--answer", metavar="TOPIC=ANSWER", action="append", help="as `inspect` suggests it"
    )
    group.add_argument("--merge", metavar="CLASS,INTO", action="append", help="merge two classes")
    group.add_argument("--cut-into", metavar="N", help="cut a numeric target into N classes")
    group.add_argument("--cut-at", metavar="VALUES", help="cut a numeric target at these values")
    group.add_argument("--positive", metavar="CLASS", help="the positive class")
    group.add_argument(
        "--split-copies", action="store_true", help="let exact copies of a row be parted"
    )
    group.add_argument("--afresh", action="store_true", help="forget the choices saved in a study")


def read_choices(given: Namespace, saved: Dataset | None = None) -> Choices:
    """The options, on top of the choices that a `saved` data set was made with."""
    roles = {name: Role.IGNORED for text in given.ignore or () for name in NAMES.parse(text)}
    roles |= {name: Role.FEATURE for text in given.use or () for name in NAMES.parse(text)}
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
    choices = saved.choices if saved and not given.afresh else Choices()
    target = saved.target if saved else None
    if given.no_target:
        choices = without_target(choices)
    for name, role in roles.items():
        name = saved.table.column(name).name if saved else name
        if not (role is Role.TARGET and target and name == target.name):
            choices = with_role(choices, name, role)
        choices = replace(choices, roles=choices.roles | {name: role})
    if given.cut_into or given.cut_at:
        cut_at = tuple(sorted(set(list_of(NUMBER).parse(given.cut_at or "")))) or None
        cut_into = WHOLE.parse(given.cut_into) if given.cut_into else len(cut_at or ()) + 1
        choices = replace(choices.without_classes(), cut_into=cut_into, cut_at=cut_at)
    for is_missing, texts in ((True, given.missing), (False, given.real)):
        for name, _, codes in (text.rpartition("=") for text in texts or ()):
            require(name or is_missing, "--real needs a column, as in age=99.")
            choices = with_codes(choices, name, NAMES.parse(codes), is_missing)
    answers = [text.partition("=") for text in given.answer or ()]
    require(all(topic and said for topic, _, said in answers), "--answer takes TOPIC=ANSWER.")
    return replace(
        choices,
        answers=choices.answers | {topic: said for topic, _, said in answers},
        kinds=choices.kinds | {name: one_of(Kind).parse(kind) for name, _, kind in kinds},
        merged=choices.merged | dict(merges),
        positive=given.positive or choices.positive,
        keep_duplicates_together=choices.keep_duplicates_together and not given.split_copies,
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
    for flag, by_column in (("missing", choices.missing), ("real", choices.real)):
        arguments += [f"--{flag}={n and n + '='}{NAMES.spell(own)}" for n, own in by_column.items()]
    arguments += [f"--answer={topic}={said}" for topic, said in choices.answers.items()]
    cut_at = choices.cut_at and list_of(NUMBER).spell(choices.cut_at)
    values = {"--cut-into": choices.cut_into, "--cut-at": cut_at, "--positive": choices.positive}
    switches = {
        "--no-target": choices.no_target,
        "--split-copies": not choices.keep_duplicates_together,
    }
    arguments += [f"{flag}={value}" for flag, value in values.items() if value]
    return arguments + [flag for flag, is_on in switches.items() if is_on]
