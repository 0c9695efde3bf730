"""A tab that asks questions: settings on the left, one main button, and cards."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from trainsize_engine.cards.card import Card
from trainsize_engine.cards.overlay import drawn_over
from trainsize_engine.core.errors import InputError
from trainsize_engine.core.jobs import Update
from trainsize_engine.core.notation import value_at, with_values
from trainsize_engine.core.words import duration
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.questions.analysis import Settings, analyse, slow_warning
from trainsize_engine.questions.cards import cards_of
from trainsize_engine.study.record import OUT_OF_DATE, STOPPED, Basis, Begun, Run, begin
from trainsize_gui.exporting import Exporter
from trainsize_gui.tabs.question import Question, QuestionPicker
from trainsize_gui.trouble import show_error
from trainsize_gui.widgets.basics import Banner, column, frame, row, scrolling, sidebar
from trainsize_gui.widgets.card_view import CardStack
from trainsize_gui.widgets.form import Form
from trainsize_gui.widgets.history import History
from trainsize_gui.widgets.run_panel import RunPanel
from trainsize_gui.worker import Outcome, Runner
from trainsize_gui.workspace import Workspace


@dataclass(frozen=True)
class _Pending:
    question: Question
    begun: Begun
    asked: Settings
    replaces: Run | None


class AnalysisTab(QWidget):
    open_wanted = Signal()
    refreshed = Signal()

    def __init__(
        self, name: str, questions: Sequence[Question], workspace: Workspace, exporter: Exporter
    ) -> None:
        super().__init__()
        self.name, self.workspace, self.exporter = name, workspace, exporter
        self.shown: dict[Question, Run] = {}
        # What the form said when each run was put on show.
        self._asked: dict[Question, Settings | None] = {}
        self._pending: _Pending | None = None
        # The data that a calculator was filled in from. Its answers belong to that table.
        self.origins: dict[Question, Basis | None] = {}

        self.picker = QuestionPicker(questions, workspace)
        self.picker.changed.connect(self._show_question)
        self.picker.edited.connect(self._on_setting)
        self.history = History()
        self.history.reopened.connect(self.reopen)
        self.history.overlaid.connect(self._draw_over)
        self.panel = RunPanel()
        self.panel.button.clicked.connect(self.press)
        self.error, self.status = Banner(closable=True), Banner()
        self.cards = CardStack(exporter)
        self.cards.grown.connect(self.refreshed)
        results = column(self.error, self.status, self.cards, margins=16, spacing=12)
        results.setStretch(2, 1)
        self.scroller = scrolling(frame(results))
        settings = frame(column(self.picker, self.history, spacing=9))
        self.setLayout(row(sidebar(settings, self.panel), self.scroller, spacing=0))

        self.runner = Runner(self)
        self.runner.progressed.connect(self._on_progress)
        self.runner.ended.connect(self._on_end)
        workspace.leaving.connect(self._forget_table)
        workspace.replaced.connect(self._on_replaced)
        workspace.dataset_changed.connect(self._refresh)
        workspace.busy_changed.connect(self._refresh)

    @property
    def question(self) -> Question:
        return self.picker.question

    @property
    def form(self) -> Form:
        return self.picker.form(self.question)

    @property
    def run(self) -> Run | None:
        """The run on show."""
        return self.shown.get(self.question)

    @property
    def is_busy(self) -> bool:
        return self.workspace.busy_with == self.name

    def showEvent(self, event: object) -> None:
        if not self.cards.views:  # nothing is built until it is looked at
            self._show_question()

    def ask(self, question: Question) -> None:
        if not self.is_busy:
            self.picker.pick(question)
            self._show_question()

    def press(self) -> None:
        if self.is_busy:
            self.runner.stop()
        elif not self._why_not() and not self._warns():
            self.start()

    def start(self, revises: bool = False) -> None:
        """Run the present question. A run that `revises` the last takes its place."""
        question, last, asked = self.question, self.run, self.form.settings()
        if asked is None or self._why_not():
            return
        dataset = self._dataset_for(question)
        reusable = last if last and last.is_on(dataset) else None
        resumes = reusable is not None and asked == self._asked[question]
        settings = reusable.settings if reusable and resumes else asked
        begun = begin(settings, dataset)
        begun = replace(begun, basis=begun.basis or self.origins.get(question))
        self._pending = _Pending(question, begun, asked, last if revises or resumes else None)
        self.error.hide()
        earlier = reusable.result if reusable else None
        self.runner.start(
            partial(analyse, settings, dataset, self.workspace.workers, earlier), cards_of
        )
        if question.button:
            self.panel.progress.begin()
            self.workspace.set_busy(self.name)

    def reopen(self, run: Run) -> None:
        question = self.picker.question_for(run.settings)
        if question is not None and not self.is_busy:
            self._restore(question, run)
            self.ask(question)

    def replace_result(self, result: Any, cards: list[Card]) -> None:
        """Change how the run on show is viewed."""
        old = self.shown[self.question]
        self.shown[self.question] = new = replace(old, result=result)
        self.workspace.add_run(new, cards, old, is_work=False)

    def status_of(self, question: Question) -> str:
        run = self.shown[question]
        is_stale = not run.is_on(self.workspace.dataset) or self._is_superseded(question)
        return " ".join([STOPPED] * run.stopped + [OUT_OF_DATE] * is_stale)

    def as_they_stand(self, runs: list[Run]) -> list[Run]:
        """These runs, marked where this tab's settings have moved on, and any in progress."""
        marks = {run: self._is_superseded(question) for question, run in self.shown.items()}
        pending, partial_result = self._pending, self.runner.latest
        if pending and partial_result is not None:
            runs = [
                *(r for r in runs if r is not pending.replaces),
                pending.begun.end(partial_result, True),
            ]
        return [
            replace(run, superseded=marks[run])
            if marks.get(run, run.superseded) != run.superseded
            else run
            for run in runs
        ]

    def _is_superseded(self, question: Question) -> bool:
        return bool(self.picker.form(question).settings() != self._asked[question])

    def _dataset_for(self, question: Question) -> Dataset | None:
        return self.workspace.dataset if question.needs_table else None

    def _restore(self, question: Question, run: Run) -> None:
        form = self.picker.form(question)
        form.show_settings(run.settings)
        self.shown[question], self._asked[question] = run, form.settings()
        self.origins[question] = run.basis

    def _why_not(self) -> str:
        if self.question.needs_table and self.workspace.dataset is None:
            return "Open a table first."
        if self.question.button and self.workspace.busy_with not in (None, self.name):
            return f"Wait for the {self.workspace.busy_with} tab to finish, or stop it there."
        return ""

    def _warns(self) -> bool:
        """Say which models will be slow, and wait to be told to go on."""
        settings = self.form.settings()
        if settings is None or (self.run and OUT_OF_DATE not in self.status_of(self.question)):
            return False
        try:
            warning = slow_warning(settings, self.workspace.dataset, self.workspace.workers)
        except InputError:
            return False  # the run itself will report it
        if warning:
            self.error.say(f"{warning} Untick it, or go on.", {"Run anyway": self.start})
        return bool(warning)

    def _show_question(self) -> None:
        question, run = self.question, self.run
        self.picker.show_form()
        self.error.hide()
        self.panel.progress.rest("")
        title = question.button or question.title
        introduction = Card("introduction", title, (question.introduction,), is_headline=True)
        self.cards.show_cards([])
        self.cards.show_cards(self.workspace.cards[run] if run else [introduction])
        if question.button is None and run is None:
            self.start()
        self._refresh()

    def _refresh(self) -> None:
        question, run, workspace = self.question, self.run, self.workspace
        self.picker.lock(self.is_busy)
        self.history.setEnabled(not self.is_busy)
        self.panel.offer(
            *(("Stop", "") if self.is_busy else (question.button or "", self._why_not()))
        )
        status = STOPPED if self.is_busy else self.status_of(question) if run else ""
        self.cards.set_status(status)
        if self.runner.is_running:
            self.status.hide()
        elif question.needs_table and workspace.dataset is None:
            self.status.say("This needs a table.", {"Open a table…": self.open_wanted.emit})
        else:
            again = "Continue" if status == STOPPED else "Run again"
            self.status.say(status, {again: self.press} if question.button else {})
        earlier = [
            r
            for r in workspace.runs
            if r not in self.shown.values() and self.picker.question_for(r.settings)
        ]
        self.history.show_runs({each: workspace.cards[each][0].title for each in earlier})
        self.refreshed.emit()

    def _draw_over(self, earlier: Run | None) -> None:
        if self.run and not self.runner.is_running:
            cards = self.workspace.cards
            self.cards.show_cards(drawn_over(cards[self.run], cards[earlier] if earlier else []))

    def _on_setting(self, path: str) -> None:
        question, run, settings = self.question, self.run, self.form.settings()
        self.error.hide()
        asked = self._asked.get(question)
        is_revising = self._pending is None or self._pending.replaces is not None
        if question.button is None:
            self.start(revises=True)
        elif settings and asked and run and is_revising and path in question.quick:
            quick = {each: value_at(settings, each) for each in question.quick}
            if (
                not run.stopped
                and run.is_on(self.workspace.dataset)
                and with_values(asked, quick) == settings
            ):
                self.start(revises=True)
        self._refresh()

    def _forget_table(self) -> None:
        """Columns, sizes and the test file were chosen for the table, and go with it."""
        self.picker.reset(lambda question: question.needs_table or self.origins.get(question))

    def _on_replaced(self) -> None:
        self.runner.drop()
        self._pending, self.shown, self._asked, self.origins = None, {}, {}, {}
        self.error.hide()
        self.picker.set_dataset()
        for run in self.workspace.runs:
            if question := self.picker.question_for(run.settings):
                self._restore(question, run)
                if run.basis is not None or self.workspace.study_path:
                    self.picker.pick(question)
        if self.is_busy:
            self.workspace.set_busy(None)
        self.cards.show_cards([])
        if self.isVisible():
            self._show_question()

    def _on_progress(self, update: Update) -> None:
        if self.is_busy:
            self.panel.progress.advance(update)
        if update.partial is not None:
            self.cards.show_cards(update.partial)

    def _on_end(self, outcome: Outcome) -> None:
        assert self._pending is not None
        pending, self._pending = self._pending, None
        question, is_cut_short = pending.question, outcome.stopped or outcome.error is not None
        if outcome.view is not None:
            run = pending.begun.end(outcome.result, is_cut_short)
            self.shown[question], self._asked[question] = run, pending.asked
            # A calculator that was only looked at is no work to be asked about.
            is_work = question.button is not None or run.settings != question.defaults
            self.workspace.add_run(run, outcome.view, pending.replaces, is_work)
            question.learn(self.picker.form(question), outcome.result)
            if question is self.question:
                self.cards.show_cards(outcome.view)
        if question.button:
            ending = "Stopped after" if is_cut_short else "Finished in"
            self.panel.progress.rest(f"{ending} {duration(outcome.seconds)}")
            self.workspace.set_busy(None)
        self._refresh()
        if outcome.error:
            self._report(outcome.error)

    def _report(self, error: Exception) -> None:
        offers = {}
        if isinstance(error, InputError):
            self.form.show_error(error)
            if offer := error.offer:
                offers[offer.label] = partial(self._take_offer, offer.values)
        show_error(self.error, error, offers)
        self.scroller.verticalScrollBar().setValue(0)

    def _take_offer(self, values: dict[str, Any]) -> None:
        if settings := self.form.settings():
            self.form.show_settings(with_values(settings, values))
            self.press()
