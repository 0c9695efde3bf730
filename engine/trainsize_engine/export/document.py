"""A report as a run of numbered blocks, which the PDF, HTML and Word writers only lay out."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from trainsize_engine.cards.card import Card, CardTable
from trainsize_engine.cards.chart import Chart
from trainsize_engine.commands.shell import quoted_arguments
from trainsize_engine.export.report import Report, Section

MOST_ROWS = 250
_PAGE_CHARACTERS = 100
_CHART_ROWS = 12  # a chart's numbers are printed only if they are few


@dataclass(frozen=True)
class Block:
    """The `text` of a figure or a table is its caption. Lists have `items`.

    An answer's items are its question, its status and its sentences. A command's are its arguments,
    and those of the contents the titles of the parts.
    """

    kind: Literal[
        "answer", "contents", "part", "heading", "paragraph", "flag", "bullets", "references",
        "figure", "table", "command",
    ]  # fmt: skip
    text: str = ""
    items: tuple[str, ...] = ()
    chart: Chart | None = None
    table: CardTable | None = None


def blocks_of(report: Report) -> list[Block]:
    """All that follows the title and the notes."""
    page = _Writer()
    if report.data:
        page.add("part", "The data")
        for card in report.data:
            page.add("heading", card.title)
            page.blocks += [Block("bullets", items=card.sentences)] if card.sentences else []
            page.exhibits(card)
    for section in report.sections:
        page.section(section)
    page.listed(Block("part", "Limits of the answer"), "bullets", report.limits)
    page.add("part", "Methods")
    page.paragraph(report.data_methods)
    for section in report.sections:
        if any(text not in page.said for text in section.methods):
            page.add("heading", section.question)
            page.add("flag", section.status)
            for text in section.methods:
                page.paragraph(text)
    page.listed(Block("heading", "References"), "references", report.references)
    page.add("part", "Appendix")
    page.table("What this report was made from", CardTable(("Item", "Value"), report.facts))
    page.paragraph(report.how_to_repeat if report.sections else "")
    for section in report.sections:
        page.add("heading", section.question)
        page.blocks.append(Block("command", section.command, quoted_arguments(section.command)))
        page.table(f"Settings for part {section.question.partition('.')[0]}", section.settings)
    answers = [
        Block("answer", s.cards[0].title, (s.question, s.status, " ".join(s.cards[0].sentences)))
        for s in report.sections
    ]
    parts = tuple(block.text for block in page.blocks if block.kind == "part")
    return [*answers, Block("contents", "Contents", parts), *page.blocks]


def omitted_rows(table: CardTable) -> str:
    more = len(table.rows) - MOST_ROWS
    return f"{more:,} more rows are in the Excel workbook." if more > 0 else ""


def column_groups(table: CardTable) -> list[list[int]]:
    """Part a table that is too wide for the page. Each part repeats the first column."""

    def least_width(at: int) -> int:
        cells = max((len(str(row[at])) for row in table.rows[:MOST_ROWS]), default=0)
        header = min(max(map(len, table.headers[at].split()), default=0), 14)
        return max(cells if table.is_numeric(at) else min(cells, 22 if at == 0 else 12), header) + 3

    groups, used = [[0]], least_width(0)
    for at in range(1, len(table.headers)):
        if used + least_width(at) > _PAGE_CHARACTERS:
            groups.append([0])
            used = least_width(0)
        groups[-1].append(at)
        used += least_width(at)
    return groups


class _Writer:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.said: set[str] = set()
        self._counts = Counter[str]()

    def add(self, kind: Literal["part", "heading", "flag", "paragraph"], text: str) -> None:
        self.blocks += [Block(kind, text)] if text else []

    def listed(
        self, title: Block, kind: Literal["bullets", "references"], items: tuple[str, ...]
    ) -> None:
        if items:
            self.blocks += [title, Block(kind, items=items)]

    def paragraph(self, text: str) -> None:
        self.add("paragraph", "" if text in self.said else text)
        self.said.add(text)

    def section(self, section: Section) -> None:
        """The answer's own sentences stand on the first page."""
        answer, *others = section.cards
        self.add("part", section.question)
        self.add("flag", section.status)
        self.exhibits(answer)
        for card in others:
            self.add("heading", card.title)
            self.paragraph(" ".join(card.sentences))
            self.exhibits(card)

    def exhibits(self, card: Card) -> None:
        if card.chart:
            self.blocks.append(
                Block("figure", self._caption("Figure", card.title), chart=card.chart)
            )
        if card.table and (not card.chart or len(card.table.rows) <= _CHART_ROWS):
            self.table(card.title, card.table)

    def table(self, title: str, table: CardTable) -> None:
        self.blocks.append(Block("table", self._caption("Table", title), table=table))

    def _caption(self, kind: str, title: str) -> str:
        self._counts[kind] += 1
        return f"{kind} {self._counts[kind]}. {title}"
