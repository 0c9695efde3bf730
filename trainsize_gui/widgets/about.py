"""What the program is, and how to cite it."""

from importlib.metadata import metadata

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from trainsize_engine.cards.references import references_for
from trainsize_gui.widgets.basics import button, column, label, row


class About(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("About TrainSize")
        facts = metadata("trainsize")
        citation = (
            f"TrainSize, version {facts['Version']} [computer program].\n\n"
            f"For the representative size: {references_for(['baraty'])[0]}"
        )
        icon, cited = label(), label(citation)
        icon.setPixmap(QApplication.windowIcon().pixmap(56))
        cited.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        name = column(label(f"TrainSize {facts['Version']}", "headline"), label(facts["Summary"]))
        heading = row(icon, name, spacing=16)
        heading.setStretch(1, 1)
        close = button("Close", self.accept)
        close.setDefault(True)
        copy = button("Copy citation", lambda: QApplication.clipboard().setText(citation))
        self.setLayout(
            column(
                heading,
                label("How to cite", "title"),
                cited,
                label("Each report lists the sources of the methods that it used.", "muted"),
                row(copy, None, close),
                margins=20,
                spacing=12,
            )
        )
        self.setFixedWidth(500)
