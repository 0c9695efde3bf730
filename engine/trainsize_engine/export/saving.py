"""Save a study's report in the format that a file's name asks for."""

import pkgutil
from collections.abc import Collection
from pathlib import Path

from trainsize_engine.core import words
from trainsize_engine.core.errors import require
from trainsize_engine.core.files import write_bytes
from trainsize_engine.core.jobs import Job, Update
from trainsize_engine.export.report import Part, build_report
from trainsize_engine.study.record import Study

REPORT_KINDS = {
    ".pdf": "PDF document",
    ".docx": "Word document",
    ".html": "Web page",
    ".xlsx": "Excel workbook",
}
# By name, since each brings in libraries that are slow to import.
_WRITERS = {
    ".pdf": "pages:as_pdf",
    ".docx": "word:as_word",
    ".html": "pages:as_html",
    ".xlsx": "workbook:as_workbook",
}


def check_report_name(path: Path) -> None:
    known = words.listed(REPORT_KINDS, joint="or")
    require(path.suffix.lower() in REPORT_KINDS, f"A report's name must end in {known}.")


def export_report(
    study: Study, path: Path, left_out: Collection[Part] = (), with_rows: bool = False
) -> Job[None]:
    check_report_name(path)
    yield Update(0, "Gathering the results")
    write = pkgutil.resolve_name(f"{__package__}.{_WRITERS[path.suffix.lower()]}")
    write_bytes(path, (yield from write(build_report(study, left_out, with_rows))))
