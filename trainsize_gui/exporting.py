"""Copy and save cards, off the GUI thread."""

import re
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QWidget

from trainsize_engine.cards.card import Card, CardTable
from trainsize_engine.cards.chart import COLUMN_WIDTH, PAGE_WIDTH
from trainsize_engine.cards.plain import as_delimited, as_html_table, marked_table
from trainsize_engine.core import words
from trainsize_engine.core.files import check_outputs, write_bytes
from trainsize_engine.core.jobs import Job, single_step
from trainsize_engine.export.cells import TABLE_KINDS
from trainsize_engine.reading.spellings import inert
from trainsize_gui.preferences import Preferences
from trainsize_gui.worker import Outcome, Runner

_PICTURES = {
    f"{name}, {size} width (*.{suffix})": (suffix, width)
    for size, width in (("page", PAGE_WIDTH), ("column", COLUMN_WIDTH))
    for name, suffix in (("PNG picture", "png"), ("SVG drawing", "svg"), ("PDF drawing", "pdf"))
}
TABLES = [f"{name} (*{suffix})" for suffix, name in TABLE_KINDS.items()]


class Exporter(QObject):
    """`inputs` gives the files that nothing may be saved over."""

    begun = Signal(str)
    done = Signal(str)
    failed = Signal(Exception)

    def __init__(
        self, window: QWidget, preferences: Preferences, inputs: Callable[[], Collection[Path]]
    ) -> None:
        super().__init__(window)
        self._window, self._preferences, self._inputs = window, preferences, inputs
        self._runners: list[Runner] = []

    @property
    def is_busy(self) -> bool:
        return any(runner.is_running for runner in self._runners)

    def ask_where(
        self,
        title: str,
        name: str,
        kinds: list[str],
        companion: Callable[[Path], Path] | None = None,
    ) -> tuple[Path, str] | None:
        """A path with a fitting suffix, and the kind of file chosen for it.

        The dialog asks before replacing the name that was typed. Any other file that is in the
        way, under the completed name or as the `companion`, makes the name take a number.
        """
        stem = re.sub(r"[^\w\- ,]+", "", name)[:60].strip() or "TrainSize"
        suffixes = {kind: kind.rpartition("*")[2].rstrip(")") for kind in kinds}
        start = self._preferences.folder("save") / stem
        typed, kind = QFileDialog.getSaveFileName(self._window, title, str(start), ";;".join(kinds))
        if not typed:
            return None
        path = Path(typed)
        self._preferences.set("folders/save", str(path.parent))
        fitting = [each for each in (kind, *kinds) if suffixes.get(each) == path.suffix.lower()]
        if fitting and path.exists() and not (companion and companion(path).exists()):
            return path, fitting[0]
        kind = fitting[0] if fitting else kind if kind in suffixes else kinds[0]
        path = plain = path if fitting else Path(typed + suffixes[kind])
        number = 1
        while path.exists() or (companion and companion(path).exists()):
            number += 1
            path = plain.with_stem(f"{plain.stem} ({number})")
        return path, kind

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

    def write(
        self,
        path: Path,
        make_job: Callable[[], Job[Any]],
        then: Callable[[], object] = lambda: None,
        may_replace: Path | None = None,
    ) -> None:
        inputs = [source for source in self._inputs() if source != may_replace]

        def job() -> Job[None]:
            check_outputs([path], inputs)
            yield from make_job()

        def on_saved(_: object) -> None:
            self.done.emit(f"Saved {words.quoted(path.name)}")
            then()

        self.begun.emit(f"Saving {words.quoted(path.name)}…")
        self.run(job, on_saved)

    def save_card(self, card: Card) -> None:
        kinds = [*(_PICTURES if card.chart else ()), *(TABLES[:1] if card.table else ())]
        if chosen := self.ask_where("Save", card.title, kinds):
            path, kind = chosen
            self.write(
                path,
                partial(single_step, "Saving", lambda: write_bytes(path, _card_bytes(card, kind))),
            )

    def ways_to_copy(self, card: Card) -> dict[str, Callable[[], object]]:
        ways: dict[str, Callable[[], object]] = {}
        if card.chart:
            ways["Copy picture"] = partial(self._copy_chart, card)
        if card.table:
            ways["Copy table"] = partial(self._copy_table, marked_table(card))
        text = "\n".join(
            filter(None, (card.status, card.title, " ".join(card.sentences), card.method))
        )
        ways["Copy text"] = partial(self._copy, "\n".join(map(inert, text.split("\n"))))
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

    def _copy_chart(self, card: Card) -> None:
        def put(image: QImage) -> None:
            QApplication.clipboard().setImage(image)
            self.done.emit("Copied")

        def draw() -> QImage:
            return QImage.fromData(_picture(card, "png", PAGE_WIDTH))

        self.run(lambda: single_step("Drawing", draw), put)


def _picture(card: Card, suffix: str, width: float) -> bytes:
    from trainsize_engine.export.figure import render

    assert card.chart is not None
    return render(card.chart, suffix, width, status=card.status)


def _card_bytes(card: Card, kind: str) -> bytes:
    if kind in _PICTURES:
        return _picture(card, *_PICTURES[kind])
    return as_delimited(marked_table(card)).encode("utf-8-sig")  # Excel needs the mark
