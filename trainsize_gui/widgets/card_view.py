"""Show cards."""

from collections.abc import Sequence
from itertools import groupby

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QMenu, QWidget

from trainsize_engine.report.card import Card
from trainsize_gui.exporting import Exporter
from trainsize_gui.widgets.basics import Fold, button, column, frame, label, row
from trainsize_gui.widgets.chart_view import ChartView
from trainsize_gui.widgets.table_view import CardTableView


class CardView(QFrame):
    cell_chosen = Signal(int, int)

    def __init__(self, card: Card, exporter: Exporter) -> None:
        super().__init__()
        self.setObjectName("card")
        self.card, self._exporter = card, exporter
        self.chart: ChartView | None = None
        self.title = label(style="headline" if card.is_headline else "title")
        self.sentences = label(style="" if card.is_headline else "muted")
        self._method = label(style="muted")
        for selectable in (self.title, self.sentences, self._method):
            selectable.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.table = CardTableView()
        self.table.clicked.connect(lambda index: self.cell_chosen.emit(index.row(), index.column()))
        self.table.activated.connect(self.table.clicked)
        self.table_button = button("Table")
        self.table_button.setCheckable(True)
        self.table_button.toggled.connect(lambda: self.show_card(self.card))
        self.copy_button = button("Copy")
        self.save_button = button("Save…", lambda: exporter.save_card(self.card))
        self._copy_menu = QMenu(self)
        self._copy_menu.aboutToShow.connect(self._fill_copy_menu)
        self.copy_button.setMenu(self._copy_menu)
        self._fold = Fold("How this was computed", self._method, quiet=True)
        self.controls = row()

        buttons = row(self.table_button, self.copy_button, self.save_button, spacing=5)
        heading = row(self.title)
        heading.setStretch(0, 1)
        text = column(heading, self.sentences, self.controls, spacing=4)
        self._body = column(text, self.table, spacing=16 if card.is_headline else 4)
        layout = column(self._body, margins=(16, 12, 12, 12 if card.is_headline else 8), spacing=3)
        if card.is_headline:
            text.addStretch(1)
            text.addLayout(row(buttons, None, margins=(0, 2, 0, 0)))
        elif card.is_narrow:
            layout.addLayout(row(None, buttons))
        else:
            heading.addLayout(buttons)
        layout.addWidget(self._fold)
        self.setLayout(layout)
        self.show_card(card)

    def show_card(self, card: Card) -> None:
        self.card = card
        self.setAccessibleName(card.title)
        self.title.setText(card.title)
        self.sentences.setText(" ".join(card.sentences))
        self.sentences.setVisible(bool(card.sentences))
        self._method.setText(card.method)
        self._fold.setVisible(bool(card.method))
        if card.chart and self.chart is None:
            self.chart = ChartView()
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

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_table()

    def _place_table(self) -> None:
        """A headline's table stands beside its sentences where there is room."""
        width = self.table.natural_width
        beside = self.card.is_headline and self.width() - width > 420
        directions = QBoxLayout.Direction
        self._body.setDirection(directions.LeftToRight if beside else directions.TopToBottom)
        self._body.setStretch(0, int(beside))
        top = Qt.AlignmentFlag.AlignTop
        self._body.setAlignment(self.table, top if beside else Qt.AlignmentFlag(0))
        self.table.setMinimumWidth(width if beside else 0)
        self.table.setMaximumWidth(width if beside else 100_000)

    def _fill_copy_menu(self) -> None:
        self._copy_menu.clear()
        for name, action in self._exporter.ways_to_copy(self.card).items():
            self._copy_menu.addAction(name, action)


class CardStack(QWidget):
    """Cards one under another. A card that stays keeps its widget, and so its open folds."""

    created = Signal(CardView)

    def __init__(self, exporter: Exporter) -> None:
        super().__init__()
        self.views: dict[str, CardView] = {}
        self._exporter = exporter
        self._rows: list[QWidget] = []
        self._shape: list[tuple[str, bool]] = []
        self._layout = column(spacing=12)
        self.setLayout(self._layout)

    def show_cards(self, cards: Sequence[Card]) -> None:
        kept, self.views = self.views, {}
        for card in cards:
            if view := kept.pop(card.key, None):
                view.show_card(card)
            else:
                view = CardView(card, self._exporter)
                self.created.emit(view)
            self.views[card.key] = view
        for view in kept.values():
            view.hide()
            view.deleteLater()
        shape = [(card.key, card.chart is not None) for card in cards]
        if shape != self._shape:
            self._shape = shape
            self._arrange()

    def _arrange(self) -> None:
        while self._layout.takeAt(0) is not None:
            pass
        old, self._rows = self._rows, []
        for is_narrow, group in groupby(self.views.values(), lambda view: view.card.is_narrow):
            views = list(group)
            if is_narrow:
                side_by_side = row(spacing=12)
                for view in views:
                    side_by_side.addWidget(view, 1)
                self._rows.append(frame(side_by_side))
                self._layout.addWidget(self._rows[-1], 1)
                continue
            for view in views:
                chart = view.card.chart
                self._layout.addWidget(view, 0 if chart is None else 5 if chart.levels else 4)
        if not any(view.card.chart for view in self.views.values()):
            self._layout.addStretch(1)
        for holder in old:
            holder.hide()
            holder.deleteLater()
