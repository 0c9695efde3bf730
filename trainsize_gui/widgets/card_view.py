"""Show cards."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QMenu, QWidget

from trainsize_engine.cards.card import Card
from trainsize_gui.exporting import Exporter
from trainsize_gui.widgets.basics import (
    Actions,
    Fold,
    Offers,
    button,
    column,
    frame,
    label,
    menu_text,
    row,
    tip,
)
from trainsize_gui.widgets.table_view import CardTableView

if TYPE_CHECKING:
    from trainsize_gui.widgets.chart_view import ChartView


_BUILDING_SECONDS = 0.01


class CardView(QFrame):
    cell_chosen = Signal(int, int)

    def __init__(self, card: Card, exporter: Exporter) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setProperty("detail", bool(card.under))
        self.card, self._exporter = card, exporter
        self.chart: ChartView | None = None
        self.title = label(style="headline" if card.is_headline else "title")
        self.sentences = label(style="" if card.is_headline else "muted")
        self.remarks, self._method = label(style="muted"), label(style="muted")
        for selectable in (self.title, self.sentences, self.remarks, self._method):
            selectable.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.table = CardTableView()
        self.table.clicked.connect(lambda index: self.cell_chosen.emit(index.row(), index.column()))
        self.table.activated.connect(self.table.clicked)
        self.table_button = button("Table")
        self.table_button.setCheckable(True)
        self.table_button.toggled.connect(lambda: self.show_card(self.card))
        self.copy_button = button("Copy")
        self.status = ""
        self.save_button = button("Save…", lambda: exporter.save_card(self._as_exported()))
        self.offers = Offers()
        self._copy_menu = QMenu(self)
        self._copy_menu.aboutToShow.connect(self._fill_copy_menu)
        self.copy_button.setMenu(self._copy_menu)
        self._fold = Fold("How this was computed", self._method, quiet=True)
        self.controls = row()

        buttons = row(self.table_button, self.copy_button, self.save_button, self.offers, spacing=5)
        heading = row(self.title)
        heading.setStretch(0, 1)
        text = column(heading, self.sentences, self.remarks, self.controls, spacing=4)
        self._body = column(text, self.table, spacing=4)
        layout = column(self._body, margins=(16, 12, 12, 12 if card.is_headline else 8), spacing=3)
        if card.is_headline:
            text.addStretch(1)
            self._buttons, self._heading, self._footing = frame(buttons), heading, row()
            text.addLayout(self._footing)
        else:
            heading.addLayout(buttons)
        self.details = Fold("", QWidget())
        self.details.hide()
        layout.addWidget(self.details)
        layout.addWidget(self._fold)
        self.setLayout(layout)
        self.show_card(card)

    def show_card(self, card: Card) -> None:
        self.card = card
        self.setAccessibleName(card.title)
        self.title.setText(card.title)
        if card.is_headline and self.title.property("long") != (len(card.title) > 55):
            self.title.setProperty("long", len(card.title) > 55)
            self.title.style().polish(self.title)
        opening = 2 if card.is_headline or len(card.sentences) > 3 else 3
        for part, said in (
            (self.sentences, card.sentences[:opening]),
            (self.remarks, card.sentences[opening:]),
        ):
            part.setText(" ".join(said))
            part.setVisible(bool(said))
        self._method.setText(card.method)
        self._fold.setVisible(bool(card.method))
        if card.chart and self.chart is None:
            # pyqtgraph is slow to import, so the first paint does without it.
            from trainsize_gui.widgets.chart_view import ChartView

            self.chart = ChartView()
            self.chart.cell_chosen.connect(
                lambda line, place: self.cell_chosen.emit(line, place + 1)
            )
            self._body.insertWidget(1, self.chart, 1)
        if self.chart is not None:
            self.chart.setVisible(card.chart is not None)
            if card.chart:
                self.chart.setAccessibleName(f"Plot: {card.title}. Its numbers are under Table.")
                self.chart.show_chart(card.chart)
        self.table_button.setVisible(bool(card.chart and card.table))
        self.copy_button.setVisible(card.key != "introduction")
        self.save_button.setVisible(bool(card.chart or card.table))
        wants_table = card.chart is None or self.table_button.isChecked()
        self.table.setVisible(bool(card.table and wants_table))
        if card.table and wants_table:
            self.table.setAccessibleName(f"Table: {card.title}")
            self.table.show_table(card.table, 10 if card.chart else 27)
        self._place_table()

    def name_details(self, titles: list[str]) -> None:
        topics = [*dict.fromkeys(title.partition(":")[0] for title in titles)]
        fitting = [topic for at, topic in enumerate(topics) if len("".join(topics[: at + 1])) < 62]
        rest = [f"{len(topics) - len(fitting)} more"] if len(topics) > len(fitting) else []
        self.details.heading.setText(menu_text(f"Details: {' · '.join([*fitting, *rest])}"))
        self.details.heading.setToolTip(tip(", ".join(titles)))
        self.details.setVisible(bool(titles))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_table()

    def _place_table(self) -> None:
        """A headline's table stands beside its sentences where there is room."""
        width = self.table.natural_width
        room = self.width() - width
        beside = self.card.is_headline and room > max(420, 8 * len(self.card.title))
        directions = QBoxLayout.Direction
        self._body.setDirection(directions.LeftToRight if beside else directions.TopToBottom)
        self._body.setStretch(0, int(beside))
        top = Qt.AlignmentFlag.AlignTop
        if self.card.is_headline:
            self._body.setSpacing(16 if beside else 6)
            holder = self._footing if beside else self._heading
            if holder.indexOf(self._buttons) < 0:
                (self._heading if beside else self._footing).removeWidget(self._buttons)
                holder.addWidget(self._buttons, alignment=top | Qt.AlignmentFlag.AlignLeft)
        self._body.setAlignment(self.table, top if beside else Qt.AlignmentFlag(0))
        self.table.setMinimumWidth(width if beside else 0)
        self.table.setMaximumWidth(width if beside else 100_000)

    def _as_exported(self) -> Card:
        return replace(self.card, status=self.status)

    def _fill_copy_menu(self) -> None:
        self._copy_menu.clear()
        for name, action in self._exporter.ways_to_copy(self._as_exported()).items():
            self._copy_menu.addAction(name, action)


class CardStack(QWidget):
    """Cards one under another. A card that stays keeps its widget, and so its open folds."""

    created = Signal(CardView)
    removing = Signal(CardView)
    grown = Signal()

    def __init__(self, exporter: Exporter) -> None:
        super().__init__()
        self.views: dict[str, CardView] = {}
        self._exporter, self._status = exporter, ""
        self._shape: list[tuple[str, bool]] = []
        self.every: Sequence[Card] = ()
        self._wanted: Sequence[Card] = ()
        self._open = {""}
        self._builder = QTimer(self, singleShot=True, interval=10)
        self._builder.timeout.connect(self._build_more)
        self._layout = column(spacing=12)
        self.setLayout(self._layout)

    def show_cards(self, cards: Sequence[Card]) -> None:
        """New cards are built a few at a time, so that the window keeps answering."""
        self.every, kept, self.views = cards, self.views, {}
        self._wanted = cards = [card for card in cards if card.under in self._open]
        due = time.monotonic() + _BUILDING_SECONDS
        for card in cards:
            if view := kept.pop(card.key, None):
                if view.card is not card:
                    view.show_card(card)
            elif self.views and time.monotonic() > due:
                continue
            else:
                view = CardView(card, self._exporter)
                view.details.heading.setChecked(card.key in self._open)
                view.details.heading.toggled.connect(partial(self.open_details, card.key))
                self.created.emit(view)
            self.views[card.key] = view
            view.name_details([each.title for each in self.every if each.under == card.key])
        self.set_status(self._status)
        for view in kept.values():
            self.removing.emit(view)
            view.hide()
            view.deleteLater()
        shape = [(key, view.card.chart is not None) for key, view in self.views.items()]
        if shape != self._shape:
            self._shape = shape
            self._arrange()
        if self.is_building:
            self._builder.start()

    @property
    def is_building(self) -> bool:
        return len(self.views) < len({card.key for card in self._wanted})

    def _build_more(self) -> None:
        if self.is_building:
            self.show_cards(self.every)
            self.grown.emit()

    def open_details(self, key: str, is_open: bool = True) -> None:
        """Show or hide the cards under one card."""
        (self._open.add if is_open else self._open.discard)(key)
        if view := self.views.get(key):
            view.details.heading.setChecked(is_open)
        self.show_cards(self.every)
        self.grown.emit()

    def set_status(self, status: str) -> None:
        """What every copy and saved file of these cards must say."""
        self._status = status
        for view in self.views.values():
            view.status = status

    def offer(self, actions: Actions, key: str = "headline") -> None:
        """The further buttons of one card."""
        if view := self.views.get(key):
            view.offers.offer(actions)

    def _arrange(self) -> None:
        # Not takeAt: it leaves a widget's old item alive, and the new one then keeps stale heights.
        for view in self.findChildren(CardView):
            self._layout.removeWidget(view)
        self._layout.takeAt(0)  # the stretch, if there is one
        for view in self.views.values():
            chart = view.card.chart
            grows = chart is not None and not (chart.y.names or chart.is_square)
            self._layout.addWidget(view, 0 if not grows else 5 if chart and chart.levels else 4)
        if not any(map(self._layout.stretch, range(len(self.views)))):
            self._layout.addStretch(1)
