"""Small building blocks. Users' text always goes in as plain text."""

import html
from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from trainsize_resources import resource

Box = TypeVar("Box", bound=QBoxLayout)
Item = QWidget | QLayout | None  # None stretches
Actions = Mapping[str, Callable[[], object]]
Margins = int | tuple[int, int, int, int]


def label(text: str = "", style: str = "", wrap: bool = True) -> QLabel:
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setObjectName(style)
    widget.setWordWrap(wrap)
    return widget


def button(text: str, action: Callable[[], object] | None = None, style: str = "") -> QPushButton:
    widget = QPushButton(menu_text(text))
    widget.setObjectName(style)
    widget.setCursor(Qt.CursorShape.PointingHandCursor)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if action:
        widget.clicked.connect(lambda: action())
    return widget


def menu_text(text: str) -> str:
    return text.replace("&", "&&")


def tip(text: str) -> str:
    return f"<p>{html.escape(text)}</p>" if text else ""


def row(*items: Item, margins: Margins = 0, spacing: int = 8) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margins, spacing)


def column(*items: Item, margins: Margins = 0, spacing: int = 8) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margins, spacing)


def frame(layout: QLayout, style: str = "plain") -> QFrame:
    widget = QFrame()
    widget.setObjectName(style)
    widget.setLayout(layout)
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    area.viewport().setAutoFillBackground(False)
    content.setAutoFillBackground(False)
    return area


def sidebar(settings: QWidget, bottom: QWidget) -> QWidget:
    top = scrolling(frame(column(settings, None, margins=(16, 14, 16, 6))))
    bar = frame(
        column(top, column(bottom, margins=(16, 0, 16, 16)), margins=(0, 0, 1, 0)), "sidebar"
    )
    bar.setFixedWidth(284)
    return bar


def clear(layout: QLayout) -> None:
    while (item := layout.takeAt(0)) is not None:
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


class Fold(QWidget):
    """A heading that shows or hides what is under it."""

    def __init__(self, title: str, content: QWidget, quiet: bool = False) -> None:
        super().__init__()
        self.heading = button(title, style="fold")
        self.heading.setProperty("quiet", quiet)
        self.heading.setCheckable(True)
        self.heading.setIconSize(QSize(11, 11))
        self._content = content
        self.setLayout(column(self.heading, content, spacing=4))
        self.heading.toggled.connect(self._show)
        self._show(False)

    def _show(self, is_open: bool) -> None:
        self.heading.setIcon(QIcon(str(resource("down.svg" if is_open else "right.svg"))))
        self._content.setVisible(is_open)


class Offers(QWidget):
    """Buttons side by side. Those that stay are kept, so that none loses the keyboard's focus."""

    def __init__(self) -> None:
        super().__init__()
        self._offered: Actions = {}
        self._buttons = row(spacing=5)
        self.setLayout(self._buttons)

    def offer(self, actions: Actions) -> None:
        if list(actions) != list(self._offered):
            clear(self._buttons)
            for name in actions:
                self._buttons.addWidget(added := button(name, partial(self._act, name)))
                added.show()
        self._offered = actions

    def _act(self, name: str) -> None:
        self._offered[name]()


class Banner(QFrame):
    """A message in place, with buttons for what to do next."""

    def __init__(self, closable: bool = False) -> None:
        super().__init__()
        self.setObjectName("banner")
        self._closable = closable
        self._text = label()
        self._text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._actions = Offers()
        layout = row(self._text, self._actions, margins=(14, 8, 8, 8))
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    def text(self) -> str:
        return "" if self.isHidden() else self._text.text()

    def say(self, text: str, actions: Actions | None = None, error: bool = False) -> None:
        self._text.setText(text)
        self.setAccessibleName(text)
        self._actions.offer(dict(actions or {}) | ({"Close": self.hide} if self._closable else {}))
        if self.property("error") != error:
            self.setProperty("error", error)
            self.style().polish(self)
        self.setVisible(bool(text))


def _filled(layout: Box, items: tuple[Item, ...], margins: Margins, spacing: int) -> Box:
    layout.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout
