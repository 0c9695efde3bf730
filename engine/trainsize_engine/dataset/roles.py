"""Give every column its role: the user's choice where there is one, or else a proposal."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from trainsize_engine.core import words
from trainsize_engine.core.arrays import Ints
from trainsize_engine.dataset import doubts, identity
from trainsize_engine.dataset.casting import Casting
from trainsize_engine.dataset.classes import SMALL_CLASS, make_classes, target_fault
from trainsize_engine.dataset.dataset import (
    CONTENTS,
    EVERY_COLUMN,
    Choices,
    Classes,
    Dataset,
    Reply,
    Role,
)
from trainsize_engine.dataset.near_copies import near_copies
from trainsize_engine.dataset.predictions import find_predictions
from trainsize_engine.reading.loading import read_as
from trainsize_engine.reading.table import Column, Kind, Note, Table


def arrange(table: Table, choices: Choices | None = None) -> Dataset:
    choices = choices or Choices()
    casting = Casting(_as_chosen(table, choices), choices)
    target = casting.choose_target()
    classes, fault = (None, None) if target is None else _classes(target, choices)
    usable = None if fault else classes
    casting.choose_subjects_and_inputs(usable)
    table, roles, notes = casting.table, casting.roles, list[Note]()
    predictions = target and usable and find_predictions(table, target, usable, roles, choices)
    if predictions and predictions.is_all:
        casting.doubts += predictions.doubts
    elif target and usable:
        casting.look_for_leaks(target, usable)
    roles = {column.name: roles.get(column.name, Role.FEATURE) for column in table.columns}

    notes += [*table.notes, *(note for column in table.columns for note in column.notes)]
    notes += [
        Note(f"As declared, {words.names(codes)} counts as missing in {where}.")
        for name, codes in choices.missing.items()
        for where in [words.quoted(name) if name else "every column"]
    ]
    notes += _left_out_notes(roles, casting.reasons)
    if target is not None and classes is not None:
        notes += _class_notes(target, classes)
    inputs = [column for column in table.columns if roles[column.name] is Role.FEATURE]
    if usable and inputs and all(column.kind is Kind.PICTURE for column in inputs):
        is_blank = np.all([column.is_missing() for column in inputs], axis=0)
        if blank := np.count_nonzero(is_blank & (usable.codes >= 0)):
            classes = usable = replace(usable, codes=np.where(is_blank, -1, usable.codes))
            notes.append(Note(f"Left out {words.count(int(blank), 'row')} without a picture."))
    labels = usable.codes if usable else None
    groups, subjects, copies = _groups(table, roles, choices, labels, notes)
    asked = {name for doubt in casting.doubts for name in doubt.columns}
    used = [c for c in table.columns if roles[c.name] is not Role.IGNORED or c.name in asked]
    return Dataset(
        table,
        choices,
        roles=roles,
        reasons=casting.reasons,
        classes=classes,
        target_fault=fault,
        groups=groups,
        subjects=subjects,
        copies=copies,
        notes=tuple(notes),
        doubts=(
            *doubts.about_reading(table),
            *(doubt for doubt in casting.doubts if doubt.topic == "target"),
            *doubts.about_codes(used, choices),
            *doubts.about_choices(used, choices),
            *(doubt for doubt in casting.doubts if doubt.topic != "target"),
        ),
        ordered_by=casting.ordered_by,
        holds_predictions=bool(predictions and predictions.is_all),
    )


def after_reply(dataset: Dataset, choices: Choices, reply: Reply) -> Choices:
    said = reply.choices
    for name, role in said.roles.items():
        choices = choices if dataset.roles[name] is role else with_role(choices, name, role)
        choices = replace(choices, roles=choices.roles | {name: role})
    for is_missing, by_column in ((True, said.missing), (False, said.real)):
        for name, codes in by_column.items():
            choices = doubts.with_codes(choices, name, codes, is_missing)
    return replace(
        choices, kinds=choices.kinds | said.kinds, answers=choices.answers | said.answers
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


def _as_chosen(table: Table, choices: Choices) -> Table:
    """With the kinds and the missing codes that the user chose."""
    kinds = {table.column(name).name: kind for name, kind in choices.kinds.items()}
    missing, real = (
        {name and table.column(name).name: codes for name, codes in own.items()}
        for own in (choices.missing, choices.real)
    )
    changed = []
    for column in table.columns:
        name, how = column.name, column.convention
        kept = real.get(name, ())
        gaps = (*missing.get(EVERY_COLUMN, ()), *missing.get(name, ()))
        gaps = tuple(code for code in gaps if code not in kept)
        if kinds.get(name, column.kind) is not column.kind or (gaps, kept) != (
            how.missing,
            how.real,
        ):
            kind = kinds.get(name, Kind.CATEGORY if how.is_exact else None)
            changed.append(read_as(table, column, kind, missing=gaps, real=kept))
    return table.with_columns(changed)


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


def _conflict_notes(column: Column, copies: Ints, labels: Ints) -> list[Note]:
    rows = np.flatnonzero(labels >= 0)
    _, first, place = np.unique(copies[rows], return_index=True, return_inverse=True)
    originals = rows[first][place]
    differing = np.flatnonzero(labels[rows] != labels[originals])
    if not len(differing):
        return []
    pair = words.listed(
        words.quoted(column.cell(int(own[differing[0]])), 40) for own in (originals, rows)
    )
    having = words.count(len(differing), "copy has", "copies have")
    return [Note(f"{having} another class than the original, such as {pair}. Check their labels.")]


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
    contents, copies = [column for column in features if column.kind in CONTENTS], None
    if choices.keep_duplicates_together:
        copies = identity.copies(features)
        if (near := near_copies(table, contents, len(features) == 1)) is not None:
            copies = near if copies is None else identity.joined(copies, near)
    if copies is not None:
        extra = table.rows - int(copies.max()) - 1
        kind = (
            ("copy or near-copy", "copies or near-copies")
            if contents
            else ("exact copy", "exact copies")
        )
        found = f"Found {words.count(extra, *kind)} of other rows. Copies"
        if contents and len(features) > 1:
            found = (
                f"{words.count(extra, 'row is', 'rows are')} the same as another, or nearly, in "
                f"{words.names(column.name for column in contents)}. Such rows"
            )
        notes.append(Note(f"{found} stay together, for training or for testing."))
        if len(contents) == len(features) == 1 and labels is not None:
            notes += _conflict_notes(contents[0], copies, labels)
        groups = copies if groups is None else identity.joined(groups, copies)
    return groups, subjects, extra
