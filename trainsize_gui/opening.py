"""The ways to open a table or a study, none of which drops work unasked."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtWidgets import QApplication

from trainsize_engine.reading.examples import Example, PictureExample
from trainsize_engine.reading.loading import read_file, read_pasted
from trainsize_engine.reading.readers.decoding import UnknownEncodingError
from trainsize_engine.reading.table import ReadOptions
from trainsize_engine.study.file import SUFFIX, is_study, open_study
from trainsize_gui.recovery import discard, is_free, kept_at, recover
from trainsize_gui.studies import Studies
from trainsize_gui.trouble import show_error
from trainsize_gui.widgets.basics import Banner
from trainsize_gui.widgets.fields import ask_for_folder, ask_for_table
from trainsize_gui.workspace import Opened, Workspace, fault_of


class Opener(QObject):
    opened = Signal(Opened)

    def __init__(self, banner: Banner, workspace: Workspace, studies: Studies) -> None:
        super().__init__(banner)
        self._banner, self._workspace, self._studies = banner, workspace, studies
        self.offer = Banner(closable=True)  # its own, so that no other message hides it
        self._recovering: Path | None = None
        self._tried: Path | None = None
        workspace.loaded.connect(self._on_loaded)
        workspace.failed.connect(self._on_failed)

    def choose_file(self) -> None:
        folder, window = self._workspace.preferences.folder("open"), self._banner.window()
        if path := ask_for_table(window, "Open a table or a study", folder, f" *{SUFFIX}"):
            self.open(path)

    def choose_folder(self) -> None:
        if path := ask_for_folder(
            self._banner.window(), self._workspace.preferences.folder("open")
        ):
            self.open(path)

    def open(self, path: Path, options: ReadOptions | None = None) -> None:
        self._banner.hide()
        self._tried = path
        if is_study(path):
            self._workspace.open_study(partial(open_study, path), path)
        else:
            self._workspace.open_table(partial(read_file, path, options))

    def paste(self) -> None:
        self._banner.hide()
        self._workspace.open_table(partial(read_pasted, QApplication.clipboard().text()))

    def open_example(self, example: Example | PictureExample) -> None:
        self._banner.hide()
        self._workspace.open_table(example.read)

    def offer_recovery(self) -> None:
        folder = self._studies.recovery.left_behind()
        if folder is None:
            self.offer.hide()
            return

        def take() -> None:
            if is_free(folder):
                self._recovering = folder
                self._workspace.open_study(partial(recover, folder), None)
            else:
                self.offer.say("That work was recovered or discarded in another window.")

        def drop() -> None:
            if is_free(folder):
                discard(folder)
            self.offer_recovery()

        text = (
            "TrainSize did not close properly, and some work was not saved. It is from "
            f"{kept_at(folder):%Y-%m-%d at %H:%M}."
        )
        self.offer.say(text, {"Recover it": take, "Discard it": drop})

    def _on_failed(self, error: Exception) -> None:
        path, self._tried = self._tried, None
        if not (path and isinstance(error, UnknownEncodingError)):
            show_error(self._banner, error)
            return
        offers = {
            text: partial(self.open, path, ReadOptions(encoding=encoding))
            for text, encoding in error.answers.items()
        }
        self._banner.say(f"{path.name} was not opened. {error}", offers, error=True)

    def _on_loaded(self, opened: Opened, is_checked: bool = False) -> None:
        self._tried = None
        dataset, workspace = opened.study.dataset, self._workspace
        fault = fault_of(dataset) if dataset and opened.is_table and workspace.dataset else None
        if dataset and fault and not is_checked:
            anyway = {"Open it anyway": partial(self._on_loaded, opened, True)}
            self._banner.say(f"{dataset.table.name} was not opened. {fault}", anyway, error=True)
        elif opened.is_table and workspace.dataset is None and workspace.study_path is None:
            self._replace_with(opened)
        else:
            self._studies.before_losing_work(partial(self._replace_with, opened))

    def _replace_with(self, opened: Opened) -> None:
        self._banner.hide()
        self._workspace.replace_with(opened)
        if self._recovering and not (opened.is_table or opened.path):
            self.offer.hide()
            self._studies.recovery.adopt(self._recovering, opened.study)
        self.opened.emit(opened)


def dropped_file(data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)
