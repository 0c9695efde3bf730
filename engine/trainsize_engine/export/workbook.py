"""Write every table of a report to one Excel workbook."""

import io
import math
from collections.abc import Iterable
from typing import Any

import xlsxwriter

from trainsize_engine.cards.card import Card, Cell, Number
from trainsize_engine.core.jobs import Job, Update
from trainsize_engine.export.report import Report


def as_workbook(report: Report) -> Job[bytes]:
    out = io.BytesIO()
    book = xlsxwriter.Workbook(out, {"in_memory": True})
    summary = _Sheet(book, "Answers")
    summary.line([report.title], bold=True)
    for text in (report.subtitle, report.notes):
        summary.line([text])
    for section in report.sections:
        summary.line([])
        summary.line([section.cards[0].title], bold=True)
        for text in filter(None, (section.status, *section.cards[0].sentences, section.command)):
            summary.line([text])
    if report.data:
        _Sheet(book, "Data").cards(report.data)
    for number, section in enumerate(report.sections, 1):
        yield Update(number / len(report.sections), "Writing the tables")
        sheet = _Sheet(book, f"{number} {section.question.rstrip('?')}"[:31])
        sheet.cards([*section.cards, Card("settings", "Settings", table=section.settings)])
    book.close()
    return out.getvalue()


class _Sheet:
    """Text is always written as text, so that none of it becomes a formula or a link."""

    def __init__(self, book: Any, name: str) -> None:
        self._sheet, self._row = book.add_worksheet(name), 0
        self._bold, self._percent = (
            book.add_format({"bold": True}),
            book.add_format({"num_format": "0.0%"}),
        )
        self._sheet.set_column(0, 0, 30)
        self._sheet.set_column(1, 20, 16)

    def cards(self, cards: Iterable[Card]) -> None:
        for card in cards:
            self.line([card.title], bold=True)
            for text in filter(None, (card.status, *card.sentences)):
                self.line([text])
            if card.table:
                self.line(card.table.headers, bold=True)
                for row in card.table.rows:
                    self.line(row)
            self.line([])

    def line(self, cells: Iterable[Cell], bold: bool = False) -> None:
        for at, cell in enumerate(cells):
            if isinstance(cell, Number) and math.isfinite(cell.value):
                style = self._percent if cell.text.endswith("%") else None
                self._sheet.write_number(self._row, at, cell.value, style)
            elif text := str(cell):
                self._sheet.write_string(self._row, at, text, self._bold if bold else None)
        self._row += 1
