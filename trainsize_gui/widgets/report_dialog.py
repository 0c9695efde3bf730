"""Choose what goes into a report."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QLineEdit,
    QPlainTextEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from trainsize_engine.export.report import DATA_PART, SHOWN_ROWS, Part
from trainsize_engine.export.saving import REPORT_KINDS
from trainsize_engine.study.record import Study
from trainsize_gui.widgets.basics import button, column, label, row, tip
from trainsize_gui.widgets.fields import ChoiceField, SwitchField


class ReportDialog(QDialog):
    """`export` returns whether it went ahead."""

    def __init__(
        self,
        parent: QWidget,
        study: Study,
        export: Callable[[Study, str, set[Part], bool], bool],
    ) -> None:
        super().__init__(parent)
        self._study, self._export = study, export
        self.setWindowTitle("Export report")
        self.title = QLineEdit(study.title, placeholderText="TrainSize report")
        self.notes = QPlainTextEdit(tabChangesFocus=True)
        self.notes.setPlainText(study.notes)
        self.notes.setFixedHeight(70)
        self.kind = ChoiceField(REPORT_KINDS)
        self.with_rows = SwitchField(f"Include the first {SHOWN_ROWS} rows of my data")
        self.with_rows.setVisible(study.dataset is not None)
        tree = QTreeWidget()
        tree.setHeaderHidden(True)
        self.parts: dict[Part, QTreeWidgetItem] = {}
        if study.dataset is not None:
            self._add(tree, DATA_PART, "The data, and how it was read")
        for at, run in enumerate(study.runs):
            own = run.answer.cards
            status = study.status(run).partition(":")[0]
            answer = own[0].title
            is_earlier = any(
                later.question is run.question and not study.status(later)
                for later in study.runs[at + 1 :]
            )
            status = status or "Earlier" * is_earlier
            top = self._add(tree, (at, "headline"), f"{status}: {answer}" if status else answer)
            if is_earlier:
                top.setCheckState(0, Qt.CheckState.Unchecked)
            for card in own[1:]:
                kind = card.key.split()[0]
                if (at, kind) not in self.parts:
                    self._add(
                        top,
                        (at, kind),
                        card.title.partition(":")[0]
                        if card.subject or " " in card.key
                        else card.title,
                    )
        layout = column(margins=16, spacing=4)
        for name, control in (
            ("Title", self.title),
            ("Notes", self.notes),
            ("What to include", tree),
            ("Format", self.kind),
        ):
            control.setAccessibleName(name)
            layout.addWidget(label(name, "muted"))
            layout.addWidget(control)
            layout.addSpacing(6)
        go = button("Export…", self._finish)
        go.setDefault(True)
        layout.addLayout(row(self.with_rows, None, button("Cancel", self.reject), go))
        self.setLayout(layout)
        self.resize(620, 520)

    def _add(self, parent: QTreeWidget | QTreeWidgetItem, part: Part, text: str) -> QTreeWidgetItem:
        self.parts[part] = item = QTreeWidgetItem(parent, [text])
        item.setToolTip(0, tip(text))
        item.setCheckState(0, Qt.CheckState.Checked)
        return item

    def _finish(self) -> None:
        left_out = {
            part
            for part, item in self.parts.items()
            if item.checkState(0) is not Qt.CheckState.Checked
        }
        study = replace(self._study, title=self.title.text(), notes=self.notes.toPlainText())
        if self._export(study, self.kind.value(), left_out, self.with_rows.value()):
            self.accept()
