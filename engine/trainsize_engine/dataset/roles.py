"""Give every column its role: the user's choice where there is one, or else a proposal."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from trainsize_engine.core import words
from trainsize_engine.core.arrays import Ints
from trainsize_engine.core.errors import require
from trainsize_engine.dataset import identity
from trainsize_engine.dataset.classes import SMALL_CLASS, make_classes, target_fault
from trainsize_engine.dataset.dataset import Choices, Classes, Dataset, Role
from trainsize_engine.dataset.giveaways import find_giveaways
from trainsize_engine.dataset.naming import is_subject_name
from trainsize_engine.dataset.target import names_classes, propose_target
from trainsize_engine.reading.loading import read_as
from trainsize_engine.reading.table import Column, Kind, Note, Table


def arrange(table: Table, choices: Choices | None = None) -> Dataset:
    choices = choices or Choices()
    kinds = {table.column(name).name: kind for name, kind in choices.kinds.items()}
    table = table.with_columns(
        read_as(table, column, kind)
        for name, kind in kinds.items()
        if (column := table.column(name)).kind is not kind
    )
    roles = {table.column(name).name: role for name, role in choices.roles.items()}
    for single in (Role.TARGET, Role.GROUP):
        require(list(roles.values()).count(single) <= 1, f"Only one column can be the {single}.")
    reasons: dict[str, str] = {}

    def undecided() -> list[Column]:
        return [column for column in table.columns if column.name not in roles]

    def propose(column: str, role: Role, reason: str) -> None:
        roles[column], reasons[column] = role, reason

    if Role.TARGET not in roles.values() and not choices.no_target and undecided():
        proposal = propose_target(undecided(), table.has_header)
        if proposal:
            propose(proposal[0].name, Role.TARGET, proposal[1])
    target = next((c for c in table.columns if roles.get(c.name) is Role.TARGET), None)
    if (
        target is not None
        and not (choices.cut_into or target.name in kinds)
        and names_classes(target)
    ):
        target = read_as(table, target, Kind.CATEGORY)
        table = table.with_columns([target])
    classes, fault = (None, None) if target is None else _classes(target, choices)
    labels = None if classes is None or fault else classes.codes

    if Role.GROUP not in roles.values():
        found = [c for c in undecided() if identity.holds_subjects(c, labels)]
        if found:
            best = max(found, key=lambda column: is_subject_name(column.name))
            propose(best.name, Role.GROUP, "names subjects that have several rows")
    for column in undecided():
        if reason := _why_useless(column):
            propose(column.name, Role.IGNORED, reason)
    if labels is not None:
        for name, reason in find_giveaways(undecided(), labels).items():
            propose(name, Role.IGNORED, reason)
    roles = {column.name: roles.get(column.name, Role.FEATURE) for column in table.columns}

    notes = [*table.notes, *(note for column in table.columns for note in column.notes)]
    notes += _left_out_notes(roles, reasons)
    if target is not None and classes is not None:
        notes += _class_notes(target, classes)
    groups, subjects, copies = _groups(table, roles, choices, labels, notes)
    return Dataset(
        table,
        choices,
        roles=roles,
        reasons=reasons,
        classes=classes,
        target_fault=fault,
        groups=groups,
        subjects=subjects,
        copies=copies,
        notes=tuple(notes),
    )


def with_role(choices: Choices, name: str, role: Role) -> Choices:
    """The choices after giving a column a role. A new target forgets the old one's classes."""
    roles = {
        other: kept
        for other, kept in choices.roles.items()
        if kept is not role or role in (Role.FEATURE, Role.IGNORED)
    }
    if role is Role.TARGET or choices.roles.get(name) is Role.TARGET:
        choices = replace(choices.without_classes(), no_target=False)
    return replace(choices, roles={**roles, name: role})


def without_target(choices: Choices) -> Choices:
    roles: dict[str, Role] = {n: r for n, r in choices.roles.items() if r is not Role.TARGET}
    return replace(choices.without_classes(), roles=roles, no_target=True)


def _classes(target: Column, choices: Choices) -> tuple[Classes | None, str | None]:
    if fault := target_fault(target, choices):
        return None, fault
    classes = make_classes(target, choices)
    if len(target.values) - target.missing == 1:
        fault = "There is only one row of data. Open a table with more rows."
    elif len(classes.names) == 1:
        fault = (
            f"{words.quoted(target.name)} has only one class, {words.quoted(classes.names[0])}, "
            "so there is nothing to tell apart. Choose another column to predict."
        )
    return classes, fault


def _why_useless(column: Column) -> str | None:
    if column.distinct == 0:
        return "is empty"
    if column.distinct == 1 and not column.missing:
        return "is the same in every row"
    if identity.is_row_id(column):
        return "is a row number or an ID"
    if column.kind is Kind.TEXT:
        return "is free text or an ID"
    return None


def _left_out_notes(roles: dict[str, Role], reasons: dict[str, str]) -> list[Note]:
    by_reason = defaultdict(list)
    for name, role in roles.items():
        if role is Role.IGNORED and name in reasons:
            by_reason[reasons[name]].append(name)
    return [
        Note(f"Left out {words.names(names)}: {'it' if len(names) == 1 else 'each'} {reason}.")
        for reason, names in by_reason.items()
    ]


def _class_notes(target: Column, classes: Classes) -> list[Note]:
    notes = []
    if target.missing:
        notes.append(
            Note(
                f"Left out {words.count(target.missing, 'row')} with no value for "
                f"{words.quoted(target.name)}; {classes.counts.sum():,} are used."
            )
        )
    small = [
        f"{words.quoted(name)} ({words.count(int(rows), 'row')})"
        for name, rows in zip(classes.names, classes.counts, strict=True)
        if rows < SMALL_CLASS
    ]
    if small:
        notes.append(Note(f"Too small to learn or score reliably: class {words.listed(small)}."))
    return notes


def _groups(
    table: Table, roles: dict[str, Role], choices: Choices, labels: Ints | None, notes: list[Note]
) -> tuple[Ints | None, int | None, int]:
    groups, subjects, extra = None, None, 0
    if group := next((c for c in table.columns if roles[c.name] is Role.GROUP), None):
        groups = identity.subject_codes(group)
        subjects = int(
            np.count_nonzero(np.bincount(groups if labels is None else groups[labels >= 0]))
        )
        notes.append(
            Note(
                f"{words.quoted(group.name)} names {words.count(subjects, 'subject')}. All rows of "
                "a subject stay together, for training or for testing."
            )
        )
    features = [column for column in table.columns if roles[column.name] is Role.FEATURE]
    copies = identity.copies(features) if choices.keep_duplicates_together else None
    if copies is not None:
        extra = table.rows - int(copies.max()) - 1
        notes.append(
            Note(
                f"Found {words.count(extra, 'exact copy', 'exact copies')} of other rows. Copies "
                "stay together, for training or for testing."
            )
        )
        groups = copies if groups is None else identity.joined(groups, copies)
    return groups, subjects, extra
