"""Propose the roles that the user left open, one step after another."""

import numpy as np

from trainsize_engine.core.errors import require
from trainsize_engine.dataset import doubts, identity
from trainsize_engine.dataset.bookkeeping import find_bookkeeping
from trainsize_engine.dataset.dataset import CONTENTS, Choices, Classes, Doubt, Role
from trainsize_engine.dataset.drift import find_drift
from trainsize_engine.dataset.giveaways import find_giveaways
from trainsize_engine.dataset.leaks import find_leaks, find_strong, find_telling_words
from trainsize_engine.dataset.naming import names_identifier, names_text
from trainsize_engine.dataset.screening import Screen
from trainsize_engine.dataset.target import names_classes, propose_target
from trainsize_engine.reading.loading import read_as
from trainsize_engine.reading.prose import is_prose
from trainsize_engine.reading.table import Column, Kind, Table


class Casting:
    """Each step also looks at the columns that the user decided, so that answers stay listed."""

    def __init__(self, table: Table, choices: Choices) -> None:
        self.table, self._choices = table, choices
        self.roles = {table.column(name).name: role for name, role in choices.roles.items()}
        for single in (Role.TARGET, Role.GROUP):
            is_one = list(self.roles.values()).count(single) <= 1
            require(is_one, f"Only one column can be the {single}.")
        self._chosen = set(self.roles)
        self.reasons: dict[str, str] = {}
        self.doubts: list[Doubt] = []
        self.ordered_by: str | None = None
        self._useless = find_bookkeeping(table)
        for name, reason in self._useless.items():
            self._propose(name, Role.IGNORED, reason)

    def choose_target(self) -> Column | None:
        if self._choices.no_target and not self._with(Role.TARGET):
            return None
        is_chosen = self._with(Role.TARGET) is not None
        free = [c for c in self.table.columns if self.roles.get(c.name, Role.TARGET) is Role.TARGET]
        proposal = propose_target(free, self.table) if free else None
        if proposal and not is_chosen:
            self._propose(proposal.column.name, Role.TARGET, proposal.reason)
        target = self._with(Role.TARGET)
        if proposal:
            self.doubts += doubts.about_target(proposal, target, is_chosen)
        kinds = {self.table.column(name).name for name in self._choices.kinds}
        if (
            target
            and not (self._choices.cut_into or target.name in kinds)
            and names_classes(target)
        ):
            target = read_as(self.table, target, Kind.CATEGORY)
            self.table = self.table.with_columns([target])
        return target

    def choose_subjects_and_inputs(self, classes: Classes | None) -> None:
        """By the rows that have a class, since no others are used."""
        columns, labels = self._candidates(), classes.codes if classes else None
        if labels is not None and labels.min() < 0:
            rows = np.flatnonzero(labels >= 0)
            columns, labels = [column.among(rows) for column in columns], labels[rows]
        found = identity.find_subjects([c for c in columns if not self._is_content(c)], labels)
        for name, mark in self.table.marks.items():
            found = (self.table.column(name), "") if mark == "subject" else found
        if found and self._with(Role.GROUP) in (None, self.table.column(found[0].name)):
            name, evidence = found[0].name, found[1]
            self._propose(name, Role.GROUP, "names subjects that have several rows")
            if evidence:
                is_chosen = name in self._chosen
                self.doubts.append(
                    doubts.about_subjects(name, evidence, self.roles[name], is_chosen)
                )
        for column in columns:
            if reason := _why_useless(column, self.table.rows, self._is_content(column)):
                self._useless[column.name] = reason
                self._propose(column.name, Role.IGNORED, reason)

    def look_for_leaks(self, target: Column, classes: Classes) -> None:
        group = self._with(Role.GROUP)
        columns = [column for column in self._candidates() if column is not group]
        free = [c for c in columns if c.name not in self.roles and c.kind not in CONTENTS]
        copies = find_giveaways(free, classes.codes)
        for name, reason in copies.items():
            self._propose(name, Role.IGNORED, reason)
        columns = [column for column in columns if column.name not in copies]
        leaks = find_leaks(columns, target, classes)
        leaking = {leak.column for leak in leaks}
        columns = [column for column in columns if column.name not in leaking]
        for leak in leaks if columns else ():  # with nothing else to learn from, they stay
            self._propose(leak.column, Role.IGNORED, leak.reason)

        texts = [column for column in columns if column.kind is Kind.TEXT]
        leaks += find_telling_words(texts, classes) if len(columns) > len(texts) + 1 else []
        columns = [column for column in columns if column.kind not in CONTENTS]
        subjects = identity.subject_codes(group) if group else None
        screen = Screen(columns, classes.codes, subjects)
        left_out = {name for name, role in self.roles.items() if role is Role.IGNORED}
        inputs = np.flatnonzero([column.name not in left_out for column in columns])
        is_usable = screen.is_usable and len(inputs)
        if is_usable and len(classes.names) <= 6:  # the screen looks at no more
            leaks += find_strong(columns, left_out, screen)
        roles = {leak.column: self.roles.get(leak.column, Role.FEATURE) for leak in leaks}
        self.doubts += doubts.about_leaks(leaks, roles, self._chosen)
        if is_usable and (drift := find_drift(columns, inputs, screen, subjects)):
            self.doubts.append(doubt := doubts.about_drift(drift, self._choices))
            self.ordered_by = drift.column if doubt.applied == 0 else None

    def _is_content(self, column: Column) -> bool:
        """Whether it holds pictures or sentences, and not names or codes."""
        if column.kind is not Kind.TEXT:
            return column.kind is Kind.PICTURE
        is_chosen = column.name in self._chosen and self.roles[column.name] is Role.FEATURE
        is_named_so = names_text(column.name)
        return is_chosen or (
            not names_identifier(column.name) and is_prose(column.labels, is_named_so)
        )

    def _with(self, role: Role) -> Column | None:
        return next((self.table.column(n) for n, own in self.roles.items() if own is role), None)

    def _candidates(self) -> list[Column]:
        return [
            column
            for column in self.table.columns
            if column.name not in self._useless and self.roles.get(column.name) is not Role.TARGET
        ]

    def _propose(self, name: str, role: Role, reason: str) -> None:
        if name not in self.roles:
            self.roles[name], self.reasons[name] = role, reason


def _why_useless(column: Column, all_rows: int, is_content: bool) -> str | None:
    where = "" if len(column.values) == all_rows else " in the rows that have a class"
    if column.distinct == 0:
        return f"is empty{where}"
    if identity.is_nearly_empty(column):
        return f"is nearly empty{where}"
    if column.distinct == 1 and not column.missing:
        return f"is the same in every row{where and ' that has a class'}"
    if is_content:
        return None
    if identity.is_row_id(column):
        return "is a row number or an ID"
    if column.kind is Kind.TEXT:
        return "holds names, codes or IDs"
    return None
