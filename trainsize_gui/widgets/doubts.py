"""The list of questions for the user, each with its evidence and one-click answers."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from trainsize_engine.core import words
from trainsize_engine.dataset.dataset import Doubt
from trainsize_gui.widgets.basics import Fold, button, clear, column, frame, label, row
from trainsize_gui.workspace import Workspace

_OPEN_AT_ONCE, _LETTERS_IN_A_ROW = 4, 80


class DoubtList(QFrame):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("banner")
        self._workspace = workspace
        self.doubts: Sequence[Doubt] = ()
        self._items = column(margins=(16, 10, 12, 12), spacing=12)
        self.setLayout(self._items)
        self.hide()

    def show_doubts(self, doubts: Sequence[Doubt]) -> None:
        had_focus = self.isAncestorOf(self.window().focusWidget())
        self.doubts = doubts
        clear(self._items)
        waiting = [doubt for doubt in doubts if not doubt.is_answered]
        if waiting:
            title = label(f"{words.count(len(waiting), 'question')} for you", "title", wrap=False)
            hint = label("The marked answers are assumed until you click one.", "muted")
            self._items.addWidget(frame(row(title, hint, spacing=12)))
            title.setMaximumWidth(title.sizeHint().width() + 24)
        for doubt in waiting[:_OPEN_AT_ONCE]:
            self._items.addWidget(self._item(doubt))
        for heading, folded in (
            ("More questions", waiting[_OPEN_AT_ONCE:]),
            ("Answered", [doubt for doubt in doubts if doubt.is_answered]),
        ):
            if folded:
                items = frame(column(*map(self._item, folded), spacing=12))
                self._items.addWidget(Fold(f"{heading} ({len(folded)})", items))
        self.setProperty("quiet", not waiting)
        self.style().polish(self)
        self.setVisible(bool(doubts))
        if had_focus and (first := self.findChild(QPushButton)):
            first.setFocus()

    def _item(self, doubt: Doubt) -> QWidget:
        dataset, lines, letters = self._workspace.dataset, [list[QWidget]()], 0
        for at, reply in enumerate(doubt.replies):
            if (letters := letters + len(reply.label) + 4) > _LETTERS_IN_A_ROW:
                lines, letters = [*lines, []], len(reply.label)
            own = button(reply.label, partial(self._workspace.reply, reply), "reply")
            own.setProperty("applied", at == doubt.applied)
            own.setAccessibleDescription(
                f"{'In use. ' if at == doubt.applied else ''}{doubt.question}"
            )
            own.setEnabled(not reply.rereads or bool(dataset and dataset.table.can_be_read_again))
            lines[-1].append(own)
        example = f" For example: {doubt.example}." if doubt.example else ""
        evidence = [label(doubt.evidence + example)] if doubt.evidence else []
        replies = (row(*line, None) for line in lines)
        return frame(column(label(doubt.question, "question"), *evidence, *replies, spacing=4))
