"""A table in which every column has a role."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import field, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from trainsize_engine.core.arrays import Ints
from trainsize_engine.core.errors import InputError
from trainsize_engine.core.settings import declared
from trainsize_engine.core.stored import stored
from trainsize_engine.reading.multiple_choice import commonest_choices, one_for_each_choice
from trainsize_engine.reading.table import Column, Kind, Note, ReadOptions, Table

EVERY_COLUMN = ""
CONTENTS = (Kind.TEXT, Kind.PICTURE)
LATER_ROWS = "later-rows"


class Role(StrEnum):
    FEATURE = "feature"
    TARGET = "target"
    GROUP = "group"
    IGNORED = "ignored"


@stored(
    "roles kinds no_target merged cut_into positive keep_duplicates_together cut_at",
    "missing real answers",
)
class Choices:
    """What the user decided. The program proposes everything else.

    `merged` renames classes, which joins those given one name. `cut_into` cuts a numeric
    target into that many classes of about equal size, or at `cut_at` once the cuts are fixed.
    `missing` has each column's codes for gaps, with those of all under EVERY_COLUMN, and `real`
    those that only look so. `answers` settle the doubts that no other choice does.
    """

    roles: dict[str, Role] = field(default_factory=dict)
    kinds: dict[str, Kind] = field(default_factory=dict)
    no_target: bool = False
    merged: dict[str, str] = field(default_factory=dict)
    cut_into: int | None = None
    positive: str | None = None
    keep_duplicates_together: bool = True
    cut_at: tuple[float, ...] | None = None
    missing: dict[str, tuple[str, ...]] = field(default_factory=dict)
    real: dict[str, tuple[str, ...]] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)

    def without_classes(self) -> "Choices":
        return replace(self, merged={}, cut_into=None, cut_at=None, positive=None)

    def fitted_to(self, table: Table) -> "Choices":
        """The choices that still apply once the file is read in another way."""
        names = {column.name for column in table.columns}
        roles = {name: role for name, role in self.roles.items() if name in names}
        kinds = {name: kind for name, kind in self.kinds.items() if name in names}
        missing, real = (
            {name: codes for name, codes in own.items() if name in {*names, EVERY_COLUMN}}
            for own in (self.missing, self.real)
        )
        fitted = replace(self, roles=roles, kinds=kinds, missing=missing, real=real)
        return replace(fitted, merged={}, positive=None, cut_at=None)


@stored("label choices options")
class Reply:
    """An answer to a doubt: the few choices or read options that it sets."""

    label: str
    choices: Choices = field(default_factory=Choices)
    options: ReadOptions = field(default_factory=ReadOptions)

    @property
    def rereads(self) -> bool:
        return self.options != ReadOptions()


@stored("topic columns question evidence replies applied is_answered example")
class Doubt:
    """A question for the user. One of the `replies` is `applied`, by default until it is answered.

    Only its `example` quotes cells.
    """

    topic: str
    columns: tuple[str, ...]
    question: str
    evidence: str
    replies: tuple[Reply, ...]
    applied: int = 0
    is_answered: bool = False
    example: str = ""


@stored("names codes positive", eq=False)
class Classes:
    """The class of each row of the table; -1 where the target is missing."""

    names: tuple[str, ...]
    codes: Ints
    positive: int

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.names))


@stored(
    "table choices roles reasons classes target_fault units subjects copies notes",
    "doubts ordered_by holds_predictions",
    eq=False,
)
class Dataset:
    """`reasons` says why the program gave a column its role.

    `groups` numbers the sets of rows that no split may part: subjects, and copies of one row.
    `target_fault` says why the target has no usable classes. `ordered_by` names a column of dates
    whose latest rows are the honest test.
    """

    table: Table
    choices: Choices
    roles: dict[str, Role]
    reasons: dict[str, str]
    classes: Classes | None
    target_fault: str | None
    groups: Ints | None
    subjects: int | None
    copies: int
    notes: tuple[Note, ...]
    doubts: tuple[Doubt, ...] = ()
    ordered_by: str | None = None
    holds_predictions: bool = False

    def with_role(self, role: Role) -> list[Column]:
        return list(self._by_role[role])

    @cached_property
    def _by_role(self) -> dict[Role, list[Column]]:
        found: dict[Role, list[Column]] = {role: [] for role in Role}
        for column in self.table.columns:
            found[self.roles[column.name]].append(column)
        return found

    @cached_property
    def listed_choices(self) -> dict[str, tuple[str, ...]]:
        """For each input column whose cells list several choices, those that models see."""
        listing = (c for c in self._by_role[Role.FEATURE] if c.kind is Kind.CHOICES)
        return {column.name: commonest_choices(column) for column in listing}

    @cached_property
    def inputs(self) -> list[Column]:
        """What models learn from: the input columns, with one for each of several choices."""
        return as_inputs(self._by_role[Role.FEATURE], self.listed_choices)

    @cached_property
    def input_sources(self) -> list[str]:
        """The table's column behind each input."""
        names = (column.name for column in self._by_role[Role.FEATURE])
        return [name for name in names for _ in self.listed_choices.get(name) or [name]]

    @cached_property
    def levels(self) -> Ints:
        """For each input: 0 for numbers, -1 for contents, or its categories and one for missing."""
        own = (
            -1 if c.kind in CONTENTS else 0 if c.is_numeric else c.distinct + 1 for c in self.inputs
        )
        return np.fromiter(own, np.intp)

    @cached_property
    def contents(self) -> list[Column]:
        """The inputs that hold texts or pictures."""
        return [column for column in self._by_role[Role.FEATURE] if column.kind in CONTENTS]

    @cached_property
    def embedded_by(self) -> dict[str, str]:
        """The pretrained model of each input that has one."""
        names = {column.name for column in self.contents}
        return {each.column: each.model for each in self.table.embeddings if each.column in names}

    @property
    def target(self) -> Column | None:
        return next(iter(self.with_role(Role.TARGET)), None)

    @cached_property
    def used_rows(self) -> Ints:
        """The rows that have a target, or all where there is none."""
        if self.classes is None:
            return np.arange(self.table.rows)
        return np.flatnonzero(self.classes.codes >= 0)

    @property
    def rows_per_subject(self) -> float | None:
        return len(self.used_rows) / self.subjects if self.subjects else None

    @cached_property
    def fingerprint(self) -> str:
        """Equal for data sets on which every analysis gives the same result."""
        table, classes = self.table, self.classes
        state = (
            table.checksum,
            {
                s.name: v
                for s in declared(table.options)
                if (v := s.value_in(table.options)) is not None
            },
            [
                (column.name, str(column.kind), str(self.roles[column.name]))
                for column in table.columns
            ],
            classes and (classes.names, classes.counts.tolist(), classes.positive),
            sorted(self.choices.merged.items()),
            self.copies,
            [(column.missing, column.distinct) for column in table.columns],
            sorted((self.choices.answers | {LATER_ROWS: self.ordered_by or ""}).items()),
            sorted(self.embedded_by.items()),
        )
        return hashlib.sha256(json.dumps(state).encode()).hexdigest()

    def checked(self) -> "Dataset":
        """Itself, if its parts fit together, as those from a damaged file may not."""
        rows, classes = self.table.rows, self.classes
        coded = [(c.values, len(c.labels)) for c in self.table.columns if c.labels is not None]
        coded += [(classes.codes, len(classes.names))] if classes else []
        coded += [] if self.groups is None else [(self.groups, rows)]
        fits = [
            list(self.roles) == [column.name for column in self.table.columns],
            classes is None or 0 <= classes.positive < len(classes.names),
            *(
                e.vectors.shape[:1] == e.keys.shape and e.vectors.ndim == 2
                for e in self.table.embeddings
            ),
            *(column.fits(rows) for column in self.table.columns),
            *(codes.dtype.kind == "i" and codes.shape == (rows,) for codes, _ in coded),
            *(codes.min() >= -1 and codes.max() < span for codes, span in coded),
        ]
        if not all(fits):
            raise ValueError("the data set contradicts itself")
        return self

    def require_classes(self) -> Classes:
        if self.target_fault or self.classes is None:
            raise InputError(
                self.target_fault
                or "No column to predict is chosen. Choose the one that holds the classes."
            )
        return self.classes


def as_inputs(columns: Iterable[Column], choices: dict[str, tuple[str, ...]]) -> list[Column]:
    return [each for c in columns for each in one_for_each_choice(c, choices.get(c.name, ()))]
