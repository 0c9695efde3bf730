"""What the Dataset tab shows before a table is open."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from trainsize_engine.core import words
from trainsize_engine.reading.examples import EXAMPLES
from trainsize_engine.reading.readers.formats import FORMATS_IN_WORDS
from trainsize_gui.widgets.basics import button, clear, column, frame, label, row, scrolling, tip


class StartPage(QWidget):
    open_wanted = Signal()
    file_chosen = Signal(Path)
    folder_wanted = Signal()
    example_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.open_button = button("Open a table…", self.open_wanted.emit, "primary")
        self.open_button.setMinimumWidth(220)
        drop = frame(
            column(
                _centred("Drop a table, or a folder of pictures, here", "title"),
                _centred(
                    f"A table has one row for each case, and may hold texts: {FORMATS_IN_WORDS}. "
                    "Pictures go in a subfolder for each class.",
                    "muted",
                ),
                row(
                    None,
                    self.open_button,
                    button("Open a folder…", self.folder_wanted.emit, "secondary"),
                    None,
                    margins=(0, 8, 0, 0),
                ),
                margins=22,
            ),
            "drop",
        )
        self.examples = {
            key: _tile(example.title, example.summary) for key, example in EXAMPLES.items()
        }
        for key, tile in self.examples.items():
            tile.clicked.connect(partial(self._choose, key))
        self._recent = column(spacing=0)
        self._recent_block = frame(column(label("Recent", "muted"), self._recent, spacing=4))
        self.links = row(spacing=28)
        self._promise = _centred("", "muted")
        content = frame(
            column(
                _centred("How many rows does your classifier need?", "headline"),
                self._promise,
                column(drop, margins=(0, 10, 0, 0)),
                row(None, self.links, None),
                label("Or try an example", "muted"),
                *(row(*[*self.examples.values()][at : at + 3], spacing=10) for at in (0, 3)),
                self._recent_block,
                spacing=10,
            )
        )
        content.setFixedWidth(780)
        page = column(None, row(None, content, None), None, margins=16)
        self.setLayout(column(scrolling(frame(page))))

    def promise_privacy(self, is_local: bool) -> None:
        private = " Your data stays on this computer." if is_local else ""
        self._promise.setText(f"Open a table and press one button.{private}")

    def show_recent(self, paths: list[Path]) -> None:
        clear(self._recent)
        self._recent_block.setVisible(bool(paths))
        for path in paths:
            link = button(
                words.shortened(path.name, 80), partial(self.file_chosen.emit, path), "link"
            )
            link.setToolTip(tip(str(path)))
            self._recent.addWidget(link, alignment=Qt.AlignmentFlag.AlignLeft)

    def _choose(self, key: str) -> None:
        self.example_chosen.emit(EXAMPLES[key])


def _centred(text: str, style: str) -> QLabel:
    widget = label(text, style)
    widget.setAlignment(Qt.AlignmentFlag.AlignHCenter)
    return widget


def _tile(title: str, summary: str) -> QPushButton:
    tile = button("", style="tile")
    tile.setAccessibleName(f"{title}: {summary}")
    tile.setLayout(
        column(label(title, "title"), label(summary, "muted"), None, margins=12, spacing=3)
    )
    tile.setMinimumHeight(62)
    return tile
