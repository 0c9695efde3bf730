"""Cards as plain text, and their tables as text for spreadsheets."""

import csv
import html
import io
import re
import textwrap
from collections.abc import Iterable

from trainsize_engine.cards.card import Card, CardTable, Cell, Number
from trainsize_engine.core import words
from trainsize_engine.reading.spellings import inert

_WIDTH = 96


def as_text(cards: Iterable[Card]) -> str:
    blocks, said = [], {""}
    for card in cards:
        lines = [card.title, ("=" if card.is_headline else "-") * min(len(card.title), _WIDTH)]
        marks = [card.status] if card.status and card.is_headline else []
        lines += [textwrap.fill(sentence, _WIDTH) for sentence in (*marks, *card.sentences)]
        # The points of a smooth curve are for plotting, not for reading.
        if card.table and (
            card.chart is None or len(card.table.rows) <= (20 if card.under else 60)
        ):
            lines += ["", *_aligned(card.table)]
        if card.method not in said:
            said.add(card.method)
            lines += ["", textwrap.fill(f"How this was computed: {card.method}", _WIDTH)]
        blocks.append("\n".join(lines))
    # Control characters in a table must not reach the terminal.
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", "\n\n".join(blocks))


def marked_table(card: Card) -> CardTable:
    """The card's table, with its status in a last line."""
    assert card.table is not None
    status = [(card.status, *[""] * (len(card.table.headers) - 1))] if card.status else []
    return CardTable(card.table.headers, (*card.table.rows, *status))


def as_delimited(table: CardTable, separator: str = ",") -> str:
    """Numbers keep their full precision."""
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(
        [words.number_text(c.value) if isinstance(c, Number) else inert(c) for c in row]
        for row in (table.headers, *table.rows)
    )
    return out.getvalue()


def as_html_table(table: CardTable) -> str:
    """For the clipboard: Word and Excel paste this as a table."""

    def cell(value: Cell, tag: str) -> str:
        if isinstance(value, Number):
            return f'<{tag} align="right">{html.escape(value.text.replace("−", "-"))}</{tag}>'
        # Excel keeps a cell with this format as text.
        return f"<{tag} style='mso-number-format:\"\\@\"'>{html.escape(inert(value))}</{tag}>"

    rows = [[cell(header, "th") for header in table.headers]]
    rows += [[cell(value, "td") for value in row] for row in table.rows]
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    return f'<table border="1" cellpadding="4" style="border-collapse:collapse">{body}</table>'


def _aligned(table: CardTable) -> list[str]:
    rows = [[" ".join(str(cell).split()) for cell in row] for row in (table.headers, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    sides = [">" if table.is_numeric(at) else "<" for at in range(len(widths))]
    return [
        "  ".join(
            f"{c:{side}{width}}" for c, side, width in zip(row, sides, widths, strict=True)
        ).rstrip()
        for row in rows
    ]
