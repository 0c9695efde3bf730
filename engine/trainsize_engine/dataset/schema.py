"""What was learnt about a table. Every second file is read through it, and never changes it."""

import re
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from trainsize_engine.core import words
from trainsize_engine.core.errors import InputError
from trainsize_engine.core.jobs import Job
from trainsize_engine.core.stored import stored
from trainsize_engine.dataset.classes import class_edges
from trainsize_engine.dataset.dataset import CONTENTS, Choices, Dataset, Role
from trainsize_engine.reading.labels import folded
from trainsize_engine.reading.loading import read_as, read_file
from trainsize_engine.reading.table import Column, Convention, Kind, Note, ReadOptions, Table


class _LackingError(InputError):
    def __init__(self, message: str, columns: int) -> None:
        super().__init__(message)
        self.columns = columns


@stored("name kind convention labels", eq=False)
class ColumnSchema:
    """`kind` is None for a column that was empty, and so taught nothing."""

    name: str
    kind: Kind | None
    convention: Convention
    labels: pa.Array | None


@stored("name options has_header columns choices is_for_predicting", eq=False)
class Schema:
    """`choices` fix every role, the positive class and the cuts between classes."""

    name: str
    options: ReadOptions
    has_header: bool
    columns: tuple[ColumnSchema, ...]
    choices: Choices
    is_for_predicting: bool = False

    @classmethod
    def of(cls, dataset: Dataset) -> "Schema":
        table, target, classes = dataset.table, dataset.target, dataset.classes
        columns = tuple(
            ColumnSchema(c.name, c.kind if c.distinct else None, _settled(c), c.labels)
            for c in table.columns
        )
        choices = replace(
            dataset.choices,
            roles=dataset.roles,
            kinds={column.name: column.kind for column in columns if column.kind},
            no_target=target is None,
            positive=classes.names[classes.positive] if classes else None,
            cut_at=class_edges(target, dataset.choices) if target and classes else None,
        )
        return cls(table.name, table.options, table.has_header, columns, choices)

    def for_predicting(self) -> "Schema":
        """Only the inputs are needed."""
        is_input = {name: role is Role.FEATURE for name, role in self.choices.roles.items()}
        columns = tuple(
            c if is_input[c.name] and c.kind not in CONTENTS else replace(c, labels=None)
            for c in self.columns
        )
        return replace(self, columns=columns, is_for_predicting=True)

    def read(self, path: Path) -> Job[tuple[Table, Table]]:
        """A file as it stands, and under this schema's columns. It may lack unused ones."""
        faults = []
        if lines := (yield from self._as_lines(path)):
            return lines, self.conformed(lines)
        for options in (ways := self._ways_to_read()):
            try:
                own = yield from read_file(path, options)
                table = self.conformed(own)
            except InputError as fault:
                faults.append(fault)
                continue
            is_guess = any(note.asks == "encoding" for note in table.notes)
            if not (is_guess and self.options.encoding) or options is ways[-1]:
                return own, table
        nearest = [fault for fault in faults if isinstance(fault, _LackingError)]
        raise min(nearest, key=lambda fault: fault.columns) if nearest else faults[-1]

    def conformed(self, table: Table) -> Table:
        """Columns are matched by name, or by place where either table has no names."""
        theirs = {column.name: column for column in table.columns}
        roles, every = self.choices.roles, [column.name for column in self.columns]
        is_named = table.has_header or 2 * sum(c.cell(0) in roles for c in table.columns) > len(
            theirs
        )
        for names in (every, [name for name in every if roles[name] is not Role.TARGET]):
            if not (self.has_header and is_named) and len(theirs) == len(names):
                theirs = dict(zip(names, table.columns, strict=True))
        found = {ours: words.matching(ours.name, theirs) for ours in self.columns}
        known = [column for column in self.columns if column.kind is Kind.PICTURE]
        given = [name for name, column in theirs.items() if column.kind is Kind.PICTURE]
        if len(known) == len(given) == 1:  # a folder may stand for a column of names
            found[known[0]] = given[0]
        lacking = [ours.name for ours, name in found.items() if name is None and self._needs(ours)]
        if lacking:
            spare = {name.casefold(): name for name in theirs if name not in found.values()}
            advice = f"Use a file with the same columns as {words.quoted(self.name)}."
            if alike := get_close_matches(lacking[0].casefold(), spare, 1):
                advice = (
                    f"If {words.quoted(spare[alike[0]])} is the same, rename it to "
                    f"{words.quoted(lacking[0])}."
                )
            raise _LackingError(
                f"{words.quoted(table.name)} has no column {words.names(lacking)}. {advice}",
                len(lacking),
            )
        empty = replace(table.columns[0], kind=Kind.CATEGORY, cells=pa.repeat("", table.rows))
        columns = (
            self._column(ours, theirs.get(n or "", empty), table) for ours, n in found.items()
        )
        return replace(table, columns=tuple(columns))

    def _as_lines(self, path: Path) -> Job[Table | None]:
        """If one text is all that is needed, a .txt file without its name has one on each line."""
        needed = [column for column in self.columns if self._needs(column)]
        if path.suffix.lower() != ".txt" or [column.kind for column in needed] != [Kind.TEXT]:
            return None
        options = replace(self.options, separator="\t", header=False, skip_rows=0, turned=False)
        try:
            lines = yield from read_file(path, replace(options, encoding=None))
        except InputError:
            return None
        first, name = lines.columns[0], needed[0].name
        names = [cell.strip('" ') for cell in re.split("[,;|]", first.cell(0))]
        if len(lines.columns) > 1 or words.matching(name, names):
            return None
        return replace(lines, columns=(replace(first, name=name),), has_header=True)

    def _needs(self, column: ColumnSchema) -> bool:
        role = self.choices.roles[column.name]
        return role is Role.FEATURE if self.is_for_predicting else role is not Role.IGNORED

    def _ways_to_read(self) -> list[ReadOptions]:
        """What a file proves about itself comes before what was said about the first."""
        own = replace(self.options, sheet=None, encoding=None, separator=None, skip_rows=None)
        own = replace(own, decimal=None, day_first=None)
        named = replace(self.options, decimal=None, day_first=None)
        ways = [own, replace(own, encoding=named.encoding), named]
        # A few rows cannot show which row holds the names, but finding the names does.
        headed = [replace(own, header=True)] if self.has_header else []
        return list(dict.fromkeys([*headed, *ways]))

    def _column(self, ours: ColumnSchema, theirs: Column, table: Table) -> Column:
        theirs = replace(theirs, name=ours.name)
        if ours.kind is None:
            return read_as(table, theirs, theirs.kind)
        decimal = table.decimal or ours.convention.decimal or self.options.decimal
        try:
            usual = vars(ours.convention) | {"decimal": decimal}
            column = read_as(table, theirs, ours.kind, **usual)
        except InputError as error:
            if self._needs(ours):
                raise InputError(f"In {words.quoted(table.name)}: {error}") from error
            column = read_as(
                table,
                replace(theirs, kind=Kind.CATEGORY, cells=pa.repeat("", table.rows)),
                ours.kind,
            )
        return column if ours.labels is None else _with_known_labels(column, ours)


def _settled(column: Column) -> Convention:
    """With the first file's reading of each code that may stand for a gap."""
    how = column.convention
    missing, real = (
        [s.code for s in column.suspects if s.is_missing is side] for side in (True, False)
    )
    return replace(how, missing=(*how.missing, *missing), real=(*how.real, *real))


def _with_known_labels(column: Column, ours: ColumnSchema) -> Column:
    """The schema's labels keep their codes and spellings, and new ones follow them."""
    assert column.labels is not None and ours.labels is not None
    key = folded if column.convention.merge_case else lambda labels: labels
    places = pc.index_in(key(column.labels), key(ours.labels))
    is_new = places.is_null().to_numpy(zero_copy_only=False)
    known = places.fill_null(0).to_numpy()
    codes = np.append(np.where(is_new, len(ours.labels) + is_new.cumsum() - 1, known), -1)
    labels = pa.concat_arrays([ours.labels, column.labels.filter(is_new)])
    notes = column.notes
    if (rows := int(np.append(is_new, False)[column.values].sum())) and ours.kind is Kind.CATEGORY:
        having = words.count(rows, "row has", "rows have")
        text = f"In {words.quoted(ours.name)}, {having} a value that the first table lacks."
        notes += (Note(text, example=words.quoted(labels[len(ours.labels)].as_py())),)
    values = codes.astype(np.min_scalar_type(-len(labels) - 1))[column.values]
    return replace(column, values=values, labels=labels, distinct=len(labels), notes=notes)
