"""The one window: its tabs, and the ways to open a table."""

import gc
from functools import partial
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QMimeData, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget, QTabBar

from trainsize_engine.data.examples import Example
from trainsize_engine.data.loading import read_file, read_pasted
from trainsize_engine.jobs import Job, Update
from trainsize_engine.learning.workers import Workers
from trainsize_engine.report.dataset_cards import dataset_summary
from trainsize_engine.study.file import SUFFIX, is_study, open_study
from trainsize_gui import theme
from trainsize_gui.exporting import Exporter
from trainsize_gui.menus import add_menus
from trainsize_gui.preferences import Preferences
from trainsize_gui.recovery import discard, recover
from trainsize_gui.studies import Studies
from trainsize_gui.tabs import comparison_questions, planning, sizing_questions
from trainsize_gui.tabs.analysis import AnalysisTab
from trainsize_gui.tabs.comparison import ComparisonTab
from trainsize_gui.tabs.dataset import DatasetTab
from trainsize_gui.tabs.question import Question
from trainsize_gui.tabs.sizing import SizingTab
from trainsize_gui.tabs.start import StartPage
from trainsize_gui.trouble import show_error
from trainsize_gui.widgets.basics import Banner, button, column, frame, label, row
from trainsize_gui.widgets.fields import ask_for_table
from trainsize_gui.widgets.run_panel import Progress
from trainsize_gui.worker import Runner
from trainsize_gui.workspace import Opened, Workspace, fault_of


class Window(QMainWindow):
    def __init__(self, preferences: Preferences, workers: Workers) -> None:
        super().__init__()
        theme.apply(preferences.text("theme", "system"))
        self.preferences = preferences
        self.workspace = Workspace(self, preferences, workers)
        self.exporter = Exporter(self, preferences)
        self._warming = Runner(self)

        self.start = StartPage()
        self.dataset_tab = DatasetTab(self.workspace)
        self.sizing = SizingTab(self.workspace, self.exporter)
        self.comparison = ComparisonTab(self.workspace, self.exporter)
        self.analyses = [self.sizing, self.comparison]
        self.studies = Studies(self, self.workspace, self.exporter, self.analyses)
        self._recovering: Path | None = None
        self._may_close = False
        self._first_tab = QStackedWidget()
        self._first_tab.addWidget(self.start)
        self._first_tab.addWidget(self.dataset_tab)
        self.tabs, self._pages = QTabBar(drawBase=False, expanding=False), QStackedWidget()
        self.tabs.setAccessibleName("Tabs")
        self.tabs.addTab("Dataset")
        self._pages.addWidget(self._first_tab)
        for tab in self.analyses:
            self.tabs.addTab(tab.name)
            self._pages.addWidget(tab)
            tab.open_wanted.connect(self.choose_file)
        self.tabs.currentChanged.connect(self._pages.setCurrentIndex)

        self.summary, self.notice = label(style="muted", wrap=False), label(wrap=False)
        self._notice_timer = QTimer(self, singleShot=True, interval=4000)
        self._notice_timer.timeout.connect(self.notice.clear)
        self.open_button = button("Open…", self.choose_file)
        self.export_button = button("Export report…", self.studies.export)
        buttons = row(self.open_button, self.export_button, spacing=6)
        top = row(
            self.tabs,
            None,
            self.notice,
            self.summary,
            buttons,
            margins=(8, 0, 16, 1),
            spacing=14,
        )
        self.banner, self._loading = Banner(closable=True), Progress()
        self.stop_loading = button("Stop", self.workspace.loader.stop)
        self._loading_bar = frame(
            row(self._loading, self.stop_loading, margins=(16, 8, 16, 8)), "topbar"
        )
        self._loading_bar.hide()
        page = column(frame(top, "topbar"), self._loading_bar, self.banner, self._pages, spacing=0)
        page.setStretch(3, 1)
        self.setCentralWidget(frame(page, "page"))
        self._connect()

        self._on_state()
        add_menus(self)
        self.setAcceptDrops(True)
        self.setMinimumSize(960, 600)
        if not self.restoreGeometry(preferences.geometry()):
            self.resize(self.screen().availableSize().boundedTo(QSize(1280, 940)))
        self.start.show_recent(preferences.recent_files())

    def _connect(self) -> None:
        workspace = self.workspace
        self.start.open_wanted.connect(self.choose_file)
        self.start.file_chosen.connect(self.open)
        self.start.example_chosen.connect(self.open_example)
        self.dataset_tab.panel.button.clicked.connect(
            lambda: self.answer(self.sizing, sizing_questions.QUESTIONS[0])
        )
        self.dataset_tab.compare_button.clicked.connect(
            lambda: self.answer(self.comparison, comparison_questions.QUESTIONS[0])
        )
        self.start.links.addWidget(button("Paste cells from a spreadsheet", self.paste, "link"))
        no_data = partial(self.answer, self.sizing, planning.QUESTIONS[0])
        self.start.links.addWidget(button(planning.NO_DATA, no_data, "link"))
        workspace.replaced.connect(self._on_replaced)
        workspace.dataset_changed.connect(self._on_dataset)
        workspace.failed.connect(self.show_error)
        workspace.loaded.connect(self._on_loaded)
        workspace.state_changed.connect(self._on_state)
        workspace.loader.progressed.connect(self._on_loading)
        workspace.loader.ended.connect(self._loading_bar.hide)
        self.exporter.begun.connect(self.notice.setText)
        self.exporter.begun.connect(self._notice_timer.stop)
        self.exporter.done.connect(self.announce)
        self.exporter.failed.connect(self.show_error)

    def warm_up(self) -> None:
        """Load the slow libraries and start the workers while the user picks a file."""

        def job() -> Job[None]:
            self.workspace.workers.executor()
            for library in ("pandas", "scipy.special"):
                yield Update(0, library)
                import_module(library)

        # The libraries' objects live for good, so collections need not walk them.
        self._warming.ended.connect(lambda: gc.freeze())
        self._warming.start(job)

    def choose_file(self) -> None:
        folder = self.preferences.folder("open")
        if path := ask_for_table(self, "Open a table or a study", folder, f" *{SUFFIX}"):
            self.open(path)

    def open(self, path: Path) -> None:
        self.banner.hide()
        if is_study(path):
            self.workspace.open_study(partial(open_study, path), path)
        else:
            self.workspace.open_table(partial(read_file, path))

    def paste(self) -> None:
        self.banner.hide()
        self.workspace.open_table(partial(read_pasted, QApplication.clipboard().text()))

    def open_example(self, example: Example) -> None:
        self.banner.hide()
        self.workspace.open_table(example.read)

    def offer_recovery(self) -> None:
        folder = self.studies.recovery.left_behind()
        if folder is None:
            return

        def take() -> None:
            self._recovering = folder
            self.workspace.open_study(partial(recover, folder), None)

        def drop() -> None:
            discard(folder)
            self.banner.hide()

        text = "TrainSize did not close properly last time, and some work was not saved."
        self.banner.say(text, {"Recover it": take, "Discard it": drop})

    def answer(self, tab: AnalysisTab, question: Question) -> None:
        """Go to a question and answer it."""
        self.tabs.setCurrentIndex(self._pages.indexOf(tab))
        tab.ask(question)
        if question.button and not tab.runner.is_running:
            tab.press()

    def announce(self, text: str) -> None:
        self.notice.setText(text)
        self._notice_timer.start()

    def show_error(self, error: BaseException) -> None:
        self.notice.clear()
        show_error(self.banner, error)

    def stop_work(self) -> None:
        """Leave no thread running."""
        self.studies.recovery.stop()
        self.exporter.wait()
        runners = self.findChildren(Runner)
        for runner in runners:
            runner.drop()
        for runner in runners:
            runner.wait()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.studies.has_unsaved_work() and not self._may_close:
            event.ignore()
            self.studies.before_losing_work(self._close_anyway)
            return
        self.preferences.set("geometry", self.saveGeometry())
        self.stop_work()
        self.studies.recovery.forget()

    def _close_anyway(self) -> None:
        self._may_close = True
        QTimer.singleShot(0, self.close)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_file(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _dropped_file(event.mimeData()):
            self.open(path)

    def _on_loading(self, update: Update) -> None:
        if self._loading_bar.isHidden():
            if self.workspace.loader.seconds < 0.3:
                return
            self._loading.begin()
            self._loading_bar.show()
        self._loading.advance(update)

    def _on_replaced(self) -> None:
        self.banner.hide()
        self.start.show_recent(self.preferences.recent_files())

    def _on_dataset(self) -> None:
        dataset = self.workspace.dataset
        self._first_tab.setCurrentWidget(self.dataset_tab if dataset else self.start)
        self.summary.setText(dataset_summary(dataset) if dataset else "")

    def _on_state(self) -> None:
        workspace = self.workspace
        name = (
            workspace.study_path.name
            if workspace.study_path
            else workspace.dataset and workspace.dataset.table.name
        )
        self.setWindowTitle(f"{name}[*] – TrainSize" if name else "TrainSize[*]")
        self.setWindowModified(workspace.is_changed)
        has_content = bool(workspace.runs or workspace.dataset)
        self.export_button.setEnabled(has_content)
        self.export_button.setToolTip("" if has_content else "There is nothing to report yet.")

    def _on_loaded(self, opened: Opened, is_checked: bool = False) -> None:
        dataset, workspace = opened.study.dataset, self.workspace
        fault = fault_of(dataset) if dataset and opened.is_table and workspace.dataset else None
        if dataset and fault and not is_checked:
            anyway = {"Open it anyway": partial(self._on_loaded, opened, True)}
            self.banner.say(f"{dataset.table.name} was not opened. {fault}", anyway, error=True)
        elif opened.is_table and workspace.dataset is None:
            self._replace_with(opened)
        else:
            self.studies.before_losing_work(partial(self._replace_with, opened))

    def _replace_with(self, opened: Opened) -> None:
        self.workspace.replace_with(opened)
        if self._recovering and not (opened.is_table or opened.path):
            self.studies.recovery.adopt(self._recovering, opened.study)
        last = opened.study.runs[-1:]
        shown = [
            tab for tab in self.analyses for run in last if tab.picker.question_for(run.settings)
        ]
        self.tabs.setCurrentIndex(self._pages.indexOf(shown[0]) if shown else 0)


def _dropped_file(data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)
