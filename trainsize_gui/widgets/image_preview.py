"""A few of the table's images beside the copies that would be manufactured from them."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPixmap

from trainsize_engine.core.errors import explain
from trainsize_engine.core.jobs import single_step
from trainsize_engine.core.words import listed
from trainsize_engine.dataset.dataset import Dataset
from trainsize_engine.features.images import VARIANTS, contact_sheet
from trainsize_gui.widgets.basics import column, frame, label
from trainsize_gui.widgets.fields import Field
from trainsize_gui.worker import Outcome, Runner


class ImagePreview(Field):
    """It holds no setting, and draws only while it is in view."""

    def __init__(self) -> None:
        self.picture, self._caption = label(), label(style="hint")
        super().__init__(frame(column(self.picture, self._caption, spacing=4)))
        self._dataset: Dataset | None = None
        self._runner = Runner(self)
        self._runner.ended.connect(self._show)

    def set_dataset(self, dataset: Dataset | None) -> None:
        self._dataset = dataset
        if self.isVisible():
            self.showEvent(None)

    def showEvent(self, event: object) -> None:
        if dataset := self._dataset:
            self._runner.start(lambda: single_step("Drawing", lambda: contact_sheet(dataset)))

    def _show(self, outcome: Outcome) -> None:
        self.picture.clear()
        if outcome.error:
            self._caption.setText(explain(outcome.error))
            return
        greys = np.ascontiguousarray(255 - 255 * outcome.result, np.uint8)
        height, width = greys.shape
        image = QImage(
            greys.tobytes(), width, height, width, QImage.Format.Format_Grayscale8
        ).copy()
        sharp = Qt.TransformationMode.FastTransformation
        self.picture.setPixmap(QPixmap.fromImage(image).scaledToWidth(230, sharp))
        self._caption.setText(f"From the top: as in the table, {listed(VARIANTS)}.")
