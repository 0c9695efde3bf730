"""Copy and save cards, off the GUI thread."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from trainsize_engine import words
from trainsize_engine.files import write_bytes
from trainsize_engine.jobs import Job, single_step
from trainsize_engine.report.card import Card, CardTable
from trainsize_engine.report.chart import COLUMN_WIDTH, PAGE_WIDTH, Chart
from trainsize_engine.report.plain import as_delimited, as_html_table
from trainsize_gui.preferences import Preferences
from trainsize_gui.worker import Outcome, Runner

_PICTURES = {
    f"{name}, {size} width (*.{suffix})": (suffix, width)
    for size, width in (("page", PAGE_WIDTH), ("column", COLUMN_WIDTH))
    for name, suffix in (("PNG picture", "png"), ("SVG drawing", "svg"), ("PDF drawing", "pdf"))
}
_NUMBERS = "The numbers, as CSV (*.csv)"


class Exporter(QObject):
    done = Signal(str)
    failed = Signal(Exception)

    def __init__(self, window: QWidget, preferences: Preferences) -> None:
        super().__init__(window)
        self._window, self._preferences = window, preferences
        self._runners: list[Runner] = []

    @property
    def is_busy(self) -> bool:
        return any(runner.is_running for runner in self._runners)

    def ask_where(self, title: str, name: str, kinds: list[str]) -> tuple[Path, str] | None:
        """A path with a fitting suffix, and the kind of file chosen for it."""
        stem = re.sub(r"[^\w\- ,]+", "", name)[:60].strip() or "TrainSize"
        suffixes = {kind: kind.rpartition("*")[2].rstrip(")") for kind in kinds}
        start = self._preferences.folder("save") / stem
        typed, kind = QFileDialog.getSaveFileName(self._window, title, str(start), ";;".join(kinds))
        if not typed:
            return None
        path = Path(typed)
        self._preferences.set("folders/save", str(path.parent))
        for candidate in (kind, *kinds):
            if suffixes.get(candidate) == path.suffix.lower():
                return path, candidate
        kind = kind if kind in suffixes else kinds[0]
        # The dialog has not asked about replacing a file under the completed name.
        full, number = Path(typed + suffixes[kind]), 1
        while full.exists():
            number += 1
            full = Path(f"{typed} ({number}){suffixes[kind]}")
        return full, kind

    def run(self, make_job: Callable[[], Job[Any]], then: Callable[[Any], object]) -> None:
        """Exports run side by side, so that a second never cancels the first."""
        runner = Runner(self)
        self._runners.append(runner)

        def on_end(outcome: Outcome) -> None:
            self._runners.remove(runner)
            runner.deleteLater()
            if outcome.error:
                self.failed.emit(outcome.error)
            else:
                then(outcome.result)

        runner.ended.connect(on_end)
        runner.start(make_job)

    def write(self, path: Path, work: Callable[[], object]) -> None:
        self.done.emit(f"Saving {words.quoted(path.name)}…")
        saved = f"Saved {words.quoted(path.name)}"
        self.run(lambda: single_step("Saving", work), lambda _: self.done.emit(saved))

    def save_card(self, card: Card) -> None:
        kinds = [*(_PICTURES if card.chart else ()), *([_NUMBERS] if card.table else ())]
        if chosen := self.ask_where("Save", card.title, kinds):
            path, kind = chosen
            self.write(path, lambda: write_bytes(path, _card_bytes(card, kind)))

    def ways_to_copy(self, card: Card) -> dict[str, Callable[[], object]]:
        ways: dict[str, Callable[[], object]] = {}
        if card.chart:
            ways["Copy picture"] = partial(self._copy_chart, card.chart)
        if card.table:
            ways["Copy table"] = partial(self._copy_table, card.table)
        text = "\n".join(filter(None, (card.title, " ".join(card.sentences), card.method)))
        ways["Copy text"] = partial(self._copy, text)
        return ways

    def wait(self) -> None:
        """Let what is being written reach the disk."""
        for runner in self._runners:
            runner.wait()

    def _copy(self, text: str, markup: str | None = None) -> None:
        data = QMimeData()
        data.setText(text)
        if markup:
            data.setHtml(markup)
        QApplication.clipboard().setMimeData(data)
        self.done.emit("Copied")

    def _copy_table(self, table: CardTable) -> None:
        self._copy(as_delimited(table, "\t"), as_html_table(table))

    def _copy_chart(self, chart: Chart) -> None:
        def put(image: QImage) -> None:
            QApplication.clipboard().setImage(image)
            self.done.emit("Copied")

        def draw() -> QImage:
            return QImage.fromData(_picture(chart, "png", PAGE_WIDTH))

        self.run(lambda: single_step("Drawing", draw), put)


def _picture(chart: Chart, suffix: str, width: float) -> bytes:
    from trainsize_engine.report.figure import render  # matplotlib is slow to import

    return render(chart, suffix, width)


def _card_bytes(card: Card, kind: str) -> bytes:
    if card.chart and kind in _PICTURES:
        return _picture(card.chart, *_PICTURES[kind])
    assert card.table is not None
    return as_delimited(card.table).encode("utf-8-sig")  # Excel needs the mark
