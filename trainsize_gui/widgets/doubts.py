"""The list of questions for the user, each with its evidence and one-click answers."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from trainsize_engine.core import words
from trainsize_engine.dataset.dataset import Doubt
from trainsize_gui.widgets.basics import Fold, button, clear, column, frame, label, row
from trainsize_gui.workspace import Workspace

_OPEN_AT_ONCE, _LETTERS_IN_A_ROW = 4, 80
Key = tuple[str, tuple[str, ...]]


class DoubtList(QFrame):
    """A question that is answered stays in its place until another table is opened."""

    def __init__(self, workspace: Workspace, after: QWidget) -> None:
        """The keyboard reaches it `after` that control."""
        super().__init__()
        self.setObjectName("banner")
        self._workspace, self._after = workspace, after
        self.doubts: Sequence[Doubt] = ()
        self._was_open: set[Key] = set()
        self._buttons: dict[tuple[Key, int], QPushButton] = {}
        self._items = column(margins=(16, 10, 12, 12), spacing=12)
        self.setLayout(self._items)
        self.hide()
        workspace.replaced.connect(self._was_open.clear)

    def show_doubts(self, doubts: Sequence[Doubt]) -> None:
        if doubts == self.doubts:
            return
        focused = next((place for place, own in self._buttons.items() if own.hasFocus()), None)
        self.doubts, self._buttons = doubts, {}
        clear(self._items)
        waiting = [doubt for doubt in doubts if not doubt.is_answered]
        self._was_open.update(map(_key, waiting))
        current = [doubt for doubt in doubts if _key(doubt) in self._was_open]
        if current:
            title = (
                f"{words.count(len(waiting), 'question')} for you" if waiting else "All answered"
            )
            hint = label("The marked answers hold until you click one.", "muted", wrap=False)
            self._items.addWidget(
                frame(row(label(title, "title", wrap=False), hint, None, spacing=12))
            )
            hint.setVisible(bool(waiting))
        shown = _OPEN_AT_ONCE + len(current) - len(waiting)
        for doubt in current[:shown]:
            self._items.addWidget(self._item(doubt))
        earlier = [doubt for doubt in doubts if doubt not in current]
        for heading, folded in (("More questions", current[shown:]), ("Answered", earlier)):
            if folded:
                items = frame(column(*map(self._item, folded), spacing=12))
                self._items.addWidget(Fold(f"{heading} ({len(folded)})", items))
        self.setProperty("quiet", not waiting)
        self.style().polish(self)
        self.setVisible(bool(doubts))
        for first, second in pairwise([self._after, *self._buttons.values()]):
            self.setTabOrder(first, second)
        if focused in self._buttons:
            self._buttons[focused].setFocus()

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
            self._buttons[_key(doubt), at] = own
        if doubt.is_answered:
            lines[-1].append(label("Answered", "muted", wrap=False))
        example = f" For example: {doubt.example}." if doubt.example else ""
        evidence = [label(doubt.evidence + example)] if doubt.evidence else []
        replies = (row(*line, None) for line in lines)
        return frame(column(label(doubt.question, "question"), *evidence, *replies, spacing=4))


def _key(doubt: Doubt) -> Key:
    return doubt.question, doubt.columns[:1]
