"""The offline manual: the pages of docs/ in a window."""

import re
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtGui import (
    QImage,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextTable,
    QTextTableFormat,
)
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from trainsize_gui import theme
from trainsize_gui.widgets.basics import row
from trainsize_resources import manual_folder

_CONTENTS = "README.md"


class _Page(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:  # noqa: N802
        found = super().loadResource(kind, name)
        if kind != QTextDocument.ResourceType.ImageResource:
            return found
        ratio, smooth = self.devicePixelRatioF(), Qt.TransformationMode.SmoothTransformation
        image = QImage.fromData(found).scaledToWidth(round(660 * ratio), smooth)
        image.setDevicePixelRatio(ratio)
        return image


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("TrainSize manual")
        contents = (manual_folder() / _CONTENTS).read_text("utf-8")
        self._titles = {
            file: title for title, file in re.findall(r"\[(.+?)\]\((\S+\.md)\)", contents)
        }
        self.pages, self.page = QListWidget(), _Page(openExternalLinks=True)
        self.pages.setAccessibleName("Pages")
        self.pages.addItems(list(self._titles.values()))
        self.pages.setFixedWidth(200)
        self.pages.setSpacing(3)
        self.pages.currentRowChanged.connect(lambda at: self.show_page(list(self._titles)[at]))
        self.page.setAccessibleName("Manual")
        self.page.sourceChanged.connect(self._on_page)
        self.setLayout(row(self.pages, self.page, margins=12, spacing=12))
        self.resize(960, 640)

    @property
    def file(self) -> str:
        return Path(self.page.source().path()).name

    def show_page(self, file: str, heading: str = "") -> None:
        self.show()
        self.raise_()
        self.page.setSource(QUrl.fromLocalFile(manual_folder() / file))
        block = next((b for b in self._blocks() if _is_heading(b) and b.text() == heading), None)
        if block is not None:
            self.page.setTextCursor(QTextCursor(block))
        top = self.page.document().documentLayout().blockBoundingRect(block).top() if block else 0
        self.page.verticalScrollBar().setValue(round(top))

    def _on_page(self, source: QUrl) -> None:
        if source.fileName() in self._titles:
            with QSignalBlocker(self.pages):
                self.pages.setCurrentRow(list(self._titles).index(source.fileName()))
        self._space_out()

    def _space_out(self) -> None:
        """Qt sets Markdown tightly, and no style sheet applies to it."""
        self.page.document().setDocumentMargin(16)
        for block in self._blocks():
            if not QTextCursor(block).currentTable():
                spacing = block.blockFormat()
                spacing.setTopMargin(16 if _is_heading(block) else 0)
                spacing.setBottomMargin(3 if block.textList() else 9)
                QTextCursor(block).setBlockFormat(spacing)
        for table in self.page.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                look = table.format()
                look.setBorderBrush(theme.colour(theme.current().edge))
                look.setBorderCollapse(False)
                look.setBorderStyle(QTextTableFormat.BorderStyle.BorderStyle_Solid)
                look.setCellSpacing(-1)
                look.setCellPadding(5)
                look.setBottomMargin(10)
                look.setAlignment(Qt.AlignmentFlag.AlignLeft)
                table.setFormat(look)

    def _blocks(self) -> list[QTextBlock]:
        document = self.page.document()
        return [document.findBlockByNumber(at) for at in range(document.blockCount())]


def _is_heading(block: QTextBlock) -> bool:
    return block.blockFormat().headingLevel() > 0
