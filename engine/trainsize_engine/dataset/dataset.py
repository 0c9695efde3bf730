"""A table in which every column has a role."""

import hashlib
import json
from dataclasses import field, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from trainsize_engine.core.arrays import Ints
from trainsize_engine.core.errors import InputError
from trainsize_engine.core.settings import declared
from trainsize_engine.core.stored import stored
from trainsize_engine.reading.table import Column, Kind, Note, Table


class Role(StrEnum):
    FEATURE = "feature"
    TARGET = "target"
    GROUP = "group"
    IGNORED = "ignored"


@stored("roles kinds no_target merged cut_into positive keep_duplicates_together cut_at")
class Choices:
    """What the user decided. The program proposes everything else.

    `merged` renames classes, which joins those given one name. `cut_into` cuts a numeric
    target into that many classes of about equal size, or at `cut_at` once the cuts are fixed.
    """

    roles: dict[str, Role] = field(default_factory=dict)
    kinds: dict[str, Kind] = field(default_factory=dict)
    no_target: bool = False
    merged: dict[str, str] = field(default_factory=dict)
    cut_into: int | None = None
    positive: str | None = None
    keep_duplicates_together: bool = True
    cut_at: tuple[float, ...] | None = None

    def without_classes(self) -> "Choices":
        return replace(self, merged={}, cut_into=None, cut_at=None, positive=None)

    def fitted_to(self, table: Table) -> "Choices":
        """The choices that still apply once the file is read in another way."""
        names = {column.name for column in table.columns}
        roles = {name: role for name, role in self.roles.items() if name in names}
        kinds = {name: kind for name, kind in self.kinds.items() if name in names}
        return replace(self, roles=roles, kinds=kinds, merged={}, positive=None, cut_at=None)


@stored("names codes positive", eq=False)
class Classes:
    """The class of each row of the table; -1 where the target is missing."""

    names: tuple[str, ...]
    codes: Ints
    positive: int

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.names))


@stored("table choices roles reasons classes target_fault units subjects copies notes", eq=False)
class Dataset:
    """`reasons` says why the program gave a column its role.

    `groups` numbers the sets of rows that no split may part: subjects, and copies of one row.
    `target_fault` says why the target has no usable classes.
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

    def with_role(self, role: Role) -> list[Column]:
        return list(self._by_role[role])

    @cached_property
    def _by_role(self) -> dict[Role, list[Column]]:
        found: dict[Role, list[Column]] = {role: [] for role in Role}
        for column in self.table.columns:
            found[self.roles[column.name]].append(column)
        return found

    @cached_property
    def levels(self) -> Ints:
        """For each input, 0 if it holds numbers, or else its categories and one for missing."""
        return np.array(
            [0 if c.is_numeric else c.distinct + 1 for c in self._by_role[Role.FEATURE]]
        )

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
