"""A tab that asks questions: settings on the left, one main button, and cards."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from trainsize_engine.analysis import analyse, slow_warning
from trainsize_engine.errors import InputError
from trainsize_engine.jobs import Update
from trainsize_engine.report.card import Card
from trainsize_engine.report.cards import cards_of
from trainsize_engine.study import Run
from trainsize_engine.typed import value_at, with_values
from trainsize_engine.words import duration
from trainsize_gui.exporting import Exporter
from trainsize_gui.tabs.question import Question
from trainsize_gui.trouble import show_error
from trainsize_gui.widgets.basics import Banner, column, frame, label, row, scrolling
from trainsize_gui.widgets.card_view import CardStack
from trainsize_gui.widgets.fields import ChoiceField
from trainsize_gui.widgets.form import Form
from trainsize_gui.widgets.run_panel import RunPanel
from trainsize_gui.worker import Outcome, Runner
from trainsize_gui.workspace import Workspace

SIDEBAR_WIDTH = 284


def sidebar(settings: QWidget, bottom: QWidget) -> QWidget:
    top = scrolling(frame(column(settings, None, margins=(16, 14, 16, 6))))
    bar = frame(
        column(top, column(bottom, margins=(16, 0, 16, 16)), margins=(0, 0, 1, 0)), "sidebar"
    )
    bar.setFixedWidth(SIDEBAR_WIDTH)
    return bar


class AnalysisTab(QWidget):
    open_wanted = Signal()
    question_changed = Signal()

    def __init__(
        self, name: str, questions: Sequence[Question], workspace: Workspace, exporter: Exporter
    ) -> None:
        super().__init__()
        self.name, self.workspace = name, workspace
        self.shown: dict[Question, Run] = {}
        self._forms: dict[Question, Form] = {}
        self._pending: tuple[Question, Run, Run | None] | None = None

        self.questions = questions
        self.situation = ChoiceField({question.title: question.title for question in questions})
        self.situation.control.setAccessibleName("My situation")
        self.part = ChoiceField({})
        self.part.control.setAccessibleName("I want to")
        self._parts = frame(column(label("I want to", "muted"), self.part, spacing=4))
        for field in (self.situation, self.part):
            field.changed.connect(self._show_question)
        self.extras = column()
        heading = column(label("My situation", "muted"), self.situation, spacing=4)
        self._settings = column(heading, self._parts, self.extras)
        self.panel = RunPanel()
        self.panel.button.clicked.connect(self.press)
        self.error, self.status = Banner(closable=True), Banner()
        self.cards = CardStack(exporter)
        results = column(self.error, self.status, self.cards, margins=16, spacing=12)
        results.setStretch(2, 1)
        self.scroller = scrolling(frame(results))
        self.setLayout(row(sidebar(frame(self._settings), self.panel), self.scroller, spacing=0))

        self.runner = Runner(self)
        self.runner.progressed.connect(self._on_progress)
        self.runner.ended.connect(self._on_end)
        workspace.replaced.connect(self._on_replaced)
        workspace.dataset_changed.connect(self._on_dataset)
        workspace.busy_changed.connect(self._refresh)
        self._show_question()

    @property
    def question(self) -> Question:
        own = [question for question in self.questions if question.title == self.situation.value()]
        return next((question for question in own if question.part == self.part.value()), own[0])

    @property
    def form(self) -> Form:
        if self.question not in self._forms:
            self._forms[self.question] = form = Form(self.question.defaults)
            self.question.build(form)
            form.set_dataset(self.workspace.dataset)
            form.changed.connect(self._on_setting)
            self._settings.addWidget(form)
        return self._forms[self.question]

    def ask(self, question: Question) -> None:
        if self.workspace.busy_with != self.name:
            self.situation.set_value(question.title)
            self.part.set_value(question.part)
            self._show_question()

    def press(self) -> None:
        if self.workspace.busy_with == self.name:
            self.runner.stop()
        elif not self._why_not() and not self._warns():
            self.start()

    def start(self, revises: bool = False) -> None:
        """Run the present question. A run that `revises` the last takes its place."""
        question, workspace = self.question, self.workspace
        settings = self._read_settings()
        if settings is None or self._why_not():
            return
        dataset = workspace.dataset if question.needs_table else None
        last = self.shown.get(question)
        reusable = last if last and last.is_on(dataset) else None
        resumes = reusable and reusable.settings == settings
        replaced = last if revises or resumes else None
        self._pending = question, Run.begin(settings, dataset), replaced
        self.error.hide()
        earlier = reusable and reusable.result
        self.runner.start(partial(analyse, settings, dataset, workspace.workers, earlier), cards_of)
        if question.button:
            self.panel.progress.begin()
            workspace.set_busy(self.name)

    def show_cards(self, cards: list[Card]) -> None:
        self.cards.show_cards(cards)

    def keep_cards(self, cards: list[Card]) -> None:
        """Remember the cards of the run on show, since making them can take a while."""
        self.workspace.cards[self.shown[self.question]] = cards

    def replace_result(self, result: Any) -> None:
        old = self.shown[self.question]
        self.shown[self.question] = replace(old, result=result)
        self.workspace.add_run(self.shown[self.question], instead_of=old)
        self.workspace.cards[self.shown[self.question]] = [
            v.card for v in self.cards.views.values()
        ]

    def _warns(self) -> bool:
        """Say which models will be slow, and wait to be told to go on."""
        settings, workspace = self._read_settings(), self.workspace
        run = self.shown.get(self.question)
        if settings is None or (run and run.settings == settings and run.is_on(workspace.dataset)):
            return False
        try:
            warning = slow_warning(settings, workspace.dataset, workspace.workers)
        except InputError:
            return False  # the run itself will report it
        if warning:
            self.error.say(f"{warning} Untick it, or go on.", {"Run anyway": self.start})
        return bool(warning)

    def _report(self, error: Exception) -> None:
        offers = {}
        if isinstance(error, InputError):
            self.form.show_error(error)
            if offer := error.offer:
                offers[offer.label] = partial(self._take_offer, offer.values)
        show_error(self.error, error, offers)
        self.scroller.verticalScrollBar().setValue(0)

    def _take_offer(self, values: dict[str, Any]) -> None:
        if settings := self._read_settings():
            self.form.show_settings(with_values(settings, values))
            self.press()

    def is_stale(self, question: Question) -> bool:
        run = self.shown[question]
        form = self._forms.get(question)
        dataset = self.workspace.dataset if question.needs_table else None
        return not run.is_on(dataset) or (
            form is not None and self._read_settings(form) != run.settings
        )

    def _read_settings(self, form: Form | None = None) -> Any:
        try:
            return (form or self.form).settings()
        except InputError as error:
            show_error(self.error, error)
            return None

    def _why_not(self) -> str:
        if self.question.needs_table and self.workspace.dataset is None:
            return "Open a table first."
        if self.question.button and self.workspace.busy_with not in (None, self.name):
            return f"Wait for the {self.workspace.busy_with} tab to finish, or stop it there."
        return ""

    def _show_question(self) -> None:
        parts = {q.part: q.part for q in self.questions if q.title == self.question.title}
        self.part.set_options(parts)
        self._parts.setVisible(len(parts) > 1)
        self.question_changed.emit()
        present = self.form
        for form in self._forms.values():
            form.setVisible(form is present)
        self.error.hide()
        self.panel.progress.rest("")
        run = self.shown.get(self.question)
        self.show_cards([])
        self.show_cards(self.workspace.cards[run] if run else [self._introduction()])
        if self.question.button is None and run is None and not self._why_not():
            self.start()
        self._refresh()

    def _introduction(self) -> Card:
        question = self.question
        return Card(
            "introduction",
            question.button or question.title,
            (question.introduction,),
            is_headline=True,
        )

    def _refresh(self) -> None:
        question, run = self.question, self.shown.get(self.question)
        is_running = self.workspace.busy_with == self.name
        for field in (self.situation, self.part):
            field.setEnabled(not is_running)
            field.setToolTip("Stop the run to change this." if is_running else "")
        self.panel.offer(
            "Stop" if is_running else question.button or "", "" if is_running else self._why_not()
        )
        if self.runner.is_running:
            self.status.hide()
        elif question.needs_table and self.workspace.dataset is None:
            self.status.say("This needs a table.", {"Open a table…": self.open_wanted.emit})
        elif run and self.is_stale(question):
            again = {"Run again": self.press} if question.button else {}
            self.status.say(
                "Out of date: the settings or the data have changed since this was computed.", again
            )
        elif run and run.stopped:
            self.status.say("Stopped early: this shows what had arrived.", {"Continue": self.press})
        else:
            self.status.hide()

    def _on_setting(self, path: str) -> None:
        question, run = self.question, self.shown.get(self.question)
        self.error.hide()
        settings = self._read_settings()
        is_idle = not self._why_not() and (not self._pending or self._pending[2] is not None)
        if settings is not None and question.button is None and not self._why_not():
            self.start(revises=True)
        elif (
            settings is not None and is_idle and run and path in question.quick and not run.stopped
        ):
            quick = {each: value_at(settings, each) for each in question.quick}
            if run.is_on(self.workspace.dataset) and with_values(run.settings, quick) == settings:
                self.start(revises=True)
        self._refresh()

    def _on_dataset(self) -> None:
        for form in self._forms.values():
            form.set_dataset(self.workspace.dataset)
        self._refresh()

    def _on_replaced(self) -> None:
        self.runner.drop()
        self._pending = None
        self.shown = {}
        if self.workspace.busy_with == self.name:
            self.workspace.set_busy(None)
        self._show_question()

    def _on_progress(self, update: Update) -> None:
        if self.question.button:
            self.panel.progress.advance(update)
        if update.partial is not None:
            self.show_cards(update.partial)

    def _on_end(self, outcome: Outcome) -> None:
        assert self._pending is not None
        (question, begun, replaced), self._pending = self._pending, None
        is_cut_short = outcome.stopped or outcome.error is not None
        if outcome.view is not None:
            self.shown[question] = run = begun.end(outcome.result, is_cut_short)
            self.workspace.cards[run] = outcome.view
            self.workspace.add_run(run, instead_of=replaced)
            question.learn(self._forms[question], outcome.result)
            if question is self.question:
                self.show_cards(outcome.view)
        if question.button:
            ending = "Stopped after" if is_cut_short else "Finished in"
            self.panel.progress.rest(f"{ending} {duration(outcome.seconds)}")
            self.workspace.set_busy(None)
        self._refresh()
        if outcome.error:
            self._report(outcome.error)
