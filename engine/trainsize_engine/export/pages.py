"""Write a report as PDF or as one HTML page. Both templates get the same plain data."""

import base64
import json
from pathlib import Path
from typing import Any

import matplotlib as mpl

from trainsize_engine.cards.card import Card, CardTable
from trainsize_engine.core.jobs import Job, Update
from trainsize_engine.export.figure import render
from trainsize_engine.export.report import Report
from trainsize_resources import resource

_CHART_ROWS = 12  # a chart's numbers are printed only if they are few
_MOST_ROWS = 250
_PAGE_CHARACTERS = 100


def as_pdf(report: Report) -> Job[bytes]:
    import typst

    content = yield from _content(report, for_pdf=True)
    yield Update(0.9, "Laying out the pages")
    # Users' text goes in as JSON, never as markup.
    return typst.compile(
        str(resource("report.typ")),
        sys_inputs={"report": json.dumps(content)},
        font_paths=[str(Path(mpl.get_data_path(), "fonts", "ttf"))],
    )


def as_html(report: Report) -> Job[bytes]:
    import jinja2

    content = yield from _content(report, for_pdf=False)
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["base64"] = lambda text: base64.b64encode(text.encode()).decode()
    template = environment.from_string(resource("report.html").read_text("utf-8"))
    return template.render(content).encode(errors="replace")


def _content(report: Report, for_pdf: bool) -> Job[dict[str, Any]]:
    def table(source: CardTable) -> list[dict[str, Any]]:
        groups = _column_groups(source) if for_pdf else [list(range(len(source.headers)))]
        return [
            {
                "headers": [source.headers[at] for at in group],
                "numeric": [source.is_numeric(at) for at in group],
                "rows": [
                    [
                        {
                            "text": str(row[at]),
                            "shade": source.shades[line][at] if source.shades else 0,
                        }
                        for at in group
                    ]
                    for line, row in enumerate(source.rows[:_MOST_ROWS])
                ],
                "omitted": max(len(source.rows) - _MOST_ROWS, 0),
            }
            for group in groups
        ]

    def card(source: Card) -> dict[str, Any]:
        has_table = source.table and (not source.chart or len(source.table.rows) <= _CHART_ROWS)
        return {
            "title": source.title,
            "sentences": source.sentences,
            "figure": source.chart and render(source.chart, "svg", live_text=for_pdf).decode(),
            "tables": table(source.table) if source.table and has_table else [],
        }

    sections = []
    for done, section in enumerate(report.sections):
        cards: list[dict[str, Any]] = []
        for source in section.cards:
            yield Update(
                0.9 * (done + len(cards) / len(section.cards)) / len(report.sections),
                "Drawing the figures",
            )
            cards.append(card(source))
        sections.append(vars(section) | {"cards": cards, "settings": table(section.settings)})
    return vars(report) | {"data": [*map(card, report.data)], "sections": sections}


def _column_groups(table: CardTable) -> list[list[int]]:
    """Part a table that is too wide for the page. Each part repeats the first column."""

    def least_width(at: int) -> int:
        cells = max((len(str(row[at])) for row in table.rows[:_MOST_ROWS]), default=0)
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
