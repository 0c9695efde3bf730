"""Write a report as a Word document, with Word's own styles, tables and captions."""

import io
import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

import docx
import numpy as np
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor

from trainsize_engine.cards.card import CardTable
from trainsize_engine.core.jobs import Job, Update
from trainsize_engine.export.document import (
    MOST_ROWS,
    Block,
    blocks_of,
    column_groups,
    omitted_rows,
)
from trainsize_engine.export.figure import render
from trainsize_engine.export.report import Report

_WIDTH = 16.6  # centimetres between the margins
_ACCENT = 31, 98, 208
_SHORT_TABLE = 28  # rows, which stay on one page
_COMMAND_LINE = 84, 100  # characters that fit a line in any fixed font, and that fit in none
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def as_word(report: Report) -> Job[bytes]:
    page = _Document(report.title)
    page.paragraph(report.title, "Title")
    page.paragraph(report.subtitle, "Subtitle")
    page.paragraph(report.notes)
    for done, block in enumerate(blocks := blocks_of(report)):
        yield Update(done / len(blocks), "Writing the pages")
        page.add(block)
    page.document.save(out := io.BytesIO())
    return out.getvalue()


class _Document:
    def __init__(self, title: str) -> None:
        self.document: Any = docx.Document()
        about, paper = self.document.core_properties, self.document.sections[0]
        about.title, about.author, about.comments = _legal(title)[:255], "", ""
        about.created = about.modified = datetime.now(UTC)
        paper.page_width, paper.page_height = Cm(21), Cm(29.7)
        paper.left_margin = paper.right_margin = Cm((21 - _WIDTH) / 2)
        paper.footer.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.RIGHT
        _add_field(paper.footer.paragraphs[0], "PAGE", "1")
        styles = self.document.styles
        styles["Normal"].font.name, styles["Normal"].font.size = "Calibri", Pt(10.5)
        self._cell = styles.add_style("Table Text", styles["Normal"].type)
        self._cell.base_style, self._cell.font.size = styles["Normal"], Pt(9)
        self._cell.paragraph_format.space_after = Pt(0)
        self._parts = 0

    def paragraph(self, text: str, style: str | None = None) -> Any:
        return self.document.add_paragraph(_legal(text), style) if text else None

    def add(self, block: Block) -> None:
        match block.kind:
            case "answer":
                question, status, sentences = block.items
                self.paragraph(question, "Heading 3")
                self._emphasised(status)
                self._emphasised(block.text)
                self.paragraph(sentences)
            case "contents":
                self._contents(block)
            case "part":
                self._part(block.text)
            case "heading":
                self.paragraph(block.text, "Heading 2")
            case "paragraph":  # a short one introduces what follows
                self.paragraph(block.text).paragraph_format.keep_with_next = len(block.text) < 200
            case "flag":
                self._emphasised(block.text)
            case "bullets" | "references":
                for item in block.items:
                    self.paragraph(
                        item, "List Bullet" if block.kind == "bullets" else "List Number"
                    )
            case "command":
                font = self.paragraph(_broken_between(block.items)).runs[0].font
                font.name, font.size, font.no_proof = "Consolas", Pt(9), True
            case "figure" if block.chart:
                picture = self.document.add_picture(
                    io.BytesIO(render(block.chart, "png")), Cm(_WIDTH)
                )
                picture._inline.docPr.set("descr", _legal(block.text))
                self.document.paragraphs[-1].paragraph_format.keep_with_next = True
                self._caption(block.text)
            case "table" if block.table:
                self._caption(block.text).paragraph_format.keep_with_next = True
                for part, group in enumerate(column_groups(block.table)):
                    if part:
                        again = self.paragraph(
                            f"{block.text.partition('.')[0]}, continued", "Caption"
                        )
                        again.paragraph_format.keep_with_next = True
                    self._table(block.table, group)
                self.paragraph(omitted_rows(block.table))

    def _contents(self, block: Block) -> None:
        """Links, since page numbers are known only once Word has laid the pages out."""
        self._emphasised(block.text)
        for number, title in enumerate(block.items, 1):
            line = self.paragraph(title, "List")
            line.runs[0].font.color.rgb = RGBColor(*_ACCENT)
            link = OxmlElement("w:hyperlink", {qn("w:anchor"): f"part{number}"})
            link.append(line.runs[0]._r)
            line._p.append(link)

    def _part(self, title: str) -> None:
        self._parts += 1
        heading = self.paragraph(title, "Heading 1")
        mark, name = {qn("w:id"): str(self._parts)}, {qn("w:name"): f"part{self._parts}"}
        heading.runs[0]._r.addprevious(OxmlElement("w:bookmarkStart", mark | name))
        heading._p.append(OxmlElement("w:bookmarkEnd", mark))

    def _emphasised(self, text: str) -> None:
        if added := self.paragraph(text):
            added.runs[0].bold = added.paragraph_format.keep_with_next = True

    def _caption(self, text: str) -> Any:
        """Its number is a field, so that Word can renumber it and refer to it."""
        kind, number, title = text.split(" ", 2)
        caption = self.paragraph(f"{kind} ", "Caption")
        _add_field(caption, f"SEQ {kind} \\* ARABIC", number.rstrip("."))
        caption.add_run(_legal(f". {title}"))
        return caption

    def _table(self, source: CardTable, group: list[int]) -> None:
        lines: list[Any] = [source.headers, *source.rows[:MOST_ROWS]]
        table = self.document.add_table(len(lines), len(group), "Table Grid")
        table.autofit = False
        widths = _widths(lines, group)
        for column, width in zip(table.columns, widths, strict=True):
            column.width = width
        for number, (row, line) in enumerate(zip(table.rows, lines, strict=True)):
            for cell, at, width in zip(row.cells, group, widths, strict=True):
                cell.width, text = width, cell.paragraphs[0]
                text._p.style = self._cell.style_id  # assigning a style searches all, each time
                text.add_run(_legal(str(line[at]))).bold = not number or None
                if number and source.shades and (shade := source.shades[number - 1][at]):
                    tint = "".join(f"{round(255 - 0.45 * shade * (255 - c)):02X}" for c in _ACCENT)
                    fill = {qn("w:val"): "clear", qn("w:fill"): tint}
                    cell._tc.get_or_add_tcPr().append(OxmlElement("w:shd", fill))
                if source.is_numeric(at):
                    text.alignment = WD_ALIGN_PARAGRAPH.RIGHT
                if number + 1 < len(lines) <= _SHORT_TABLE and at == 0:
                    text.paragraph_format.keep_with_next = True
        table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
        self.document.add_paragraph(style=self._cell)


def _add_field(paragraph: Any, instruction: str, shown: str) -> None:
    field = OxmlElement("w:fldSimple", {qn("w:instr"): instruction})
    field.append(paragraph.add_run(shown)._r)
    paragraph._p.append(field)


def _broken_between(arguments: tuple[str, ...]) -> str:
    """Word would break a line at an option's hyphen. Spaces fill each line, and copy harmlessly."""
    (room, full), lines = _COMMAND_LINE, [arguments[0]]
    for argument in arguments[1:]:
        if len(lines[-1]) + len(argument) < room:
            lines[-1] += f" {argument}"
        else:
            lines.append(argument)
    return "".join(f"{line} ".ljust(full) for line in lines).rstrip()


def _widths(lines: list[Any], group: list[int]) -> list[Cm]:
    """Each column has room for its longest word, and those with sentences share what is left."""

    def room(texts: Iterable[str]) -> float:
        return 0.65 + 0.2 * min(max(map(len, texts), default=1), 45)

    least = np.array([room(w for line in lines for w in str(line[at]).split()) for at in group])
    more = (np.array([room(str(line[at]) for line in lines[1:]) for at in group]) - least).clip(0)
    widths = least + more * np.clip((_WIDTH - least.sum()) / max(more.sum(), 0.1), 0, 1)
    return [Cm(width) for width in widths * min(_WIDTH / widths.sum(), 1)]


def _legal(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)
