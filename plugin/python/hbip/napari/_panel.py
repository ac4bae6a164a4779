"""The panel: it gathers a run's inputs, follows it, and adds its results as layers."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from napari.layers import Layer
from napari.viewer import Viewer
from qtpy.QtCore import QEvent, Qt, QTimer
from qtpy.QtWidgets import (
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QWidget,
)

from .. import Image, Result, operations, options
from . import _layers
from ._form import Form, LayerChoice
from ._layers import Region
from ._preview import Preview
from ._task import Task

_TICK_MILLISECONDS = 30
_OFF_GRID = "radon"  # The one operation whose output does not lie over its input.


class Panel(QWidget):
    """Runs one task at a time. A change ends a preview under way, and never a full run."""

    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__()
        self._viewer = napari_viewer
        self._task: Task | None = None
        self._previewing = False
        self._preview_is_stale = False
        self._previewed: object = None
        self._closed = threading.Event()
        self.op, self.source, self.axes = QComboBox(), LayerChoice(optional=False), QLineEdit()
        self.preview = Preview(napari_viewer)
        self.run_button, self.cancel_button = QPushButton("Run"), QPushButton("Cancel")
        self.bar, self.messages = QProgressBar(), QPlainTextEdit()
        self._scroll, self._timer = QScrollArea(), QTimer(self)
        self._lay_out()
        self._choose_op()
        self._connect()
        self._show_state()

    @property
    def busy(self) -> bool:
        return self._task is not None or self._preview_is_stale

    def _lay_out(self) -> None:
        for index, (name, summary) in enumerate(operations().items()):
            self.op.addItem(name)
            self.op.setItemData(index, summary, Qt.ItemDataRole.ToolTipRole)
        self.axes.setPlaceholderText("auto")
        self.axes.setToolTip("A letter of TCZYX for each axis of the layer.")
        self.messages.setReadOnly(True)
        self.messages.setFixedHeight(90)
        self._scroll.setWidgetResizable(True)
        self._scroll.setMinimumWidth(360)
        buttons = QHBoxLayout()
        buttons.addWidget(self.run_button)
        buttons.addWidget(self.cancel_button)
        layout = QFormLayout(self)
        for label, field in (("operation", self.op), ("image", self.source), ("axes", self.axes)):
            layout.addRow(label, field)
        for part in (self._scroll, self.preview, buttons, self.bar, self.messages):
            layout.addRow(part)

    def _connect(self) -> None:
        self.op.currentIndexChanged.connect(self._choose_op)
        self.source.currentIndexChanged.connect(self._request_preview)
        self.axes.editingFinished.connect(self._request_preview)
        self.preview.changed.connect(self._request_preview)
        self.preview.strengths_chosen.connect(self._set_fields)
        self.run_button.clicked.connect(self._run)
        self.cancel_button.clicked.connect(self._cancel)
        self.destroyed.connect(lambda *_, closed=self._closed: closed.set())
        self._timer.timeout.connect(self._tick)
        self._timer.start(_TICK_MILLISECONDS)

    def _choose_op(self) -> None:
        op = self.op.currentText()
        self.form = Form(op)
        self.form.changed.connect(self._request_preview)
        self._scroll.setWidget(self.form)
        self._listed: list[tuple[Layer, str]] | None = None
        self._list_layers()
        can_preview = op != _OFF_GRID and "lam" in self.form.fields
        self.preview.setEnabled(can_preview)
        self.preview.live.setChecked(can_preview and self.preview.live.isChecked())
        self._request_preview()

    def _list_layers(self) -> None:
        layers = [layer for layer in self._viewer.layers if not self.preview.owns(layer)]
        listed = [(layer, layer.name) for layer in layers]
        if listed != self._listed:
            self._listed = listed
            self.source.refresh(layers)
            self.form.refresh(layers)

    def _set_fields(self, texts: dict[str, str]) -> None:
        for keyword, text in texts.items():
            self.form.fields[keyword].setText(text)
        self._request_preview()

    def _request_preview(self) -> None:
        self._preview_is_stale = self.preview.live.isChecked()
        self._viewed = self._viewer.dims.point
        if self._task and self._previewing:
            self._task.cancelled = True

    def _cancel(self) -> None:
        self._preview_is_stale = False
        if self._task:
            self._task.cancelled = True

    def event(self, event: QEvent) -> bool:
        """napari closes a panel by taking it from its dock. One that is only hidden works on."""
        if event.type() == QEvent.Type.ParentChange and self.parent() is None:
            self.preview.live.setChecked(False)
            self._cancel()
        return bool(super().event(event))

    def _tick(self) -> None:
        self._list_layers()
        if self._task and self._task.outcome.done():
            task, self._task = self._task, None
            self._finish(task)
        if not self.busy and self.preview.live.isChecked() and self._view_left_preview():
            self._request_preview()
        if not self._task and self._preview_is_stale:
            self._preview_is_stale = False
            self._start(self._preview_task, previewing=True)
        self._show_state()

    def _view_left_preview(self) -> bool:
        earlier, self._viewed = self._viewed, self._viewer.dims.point
        if earlier != self._viewed:
            with suppress(ValueError):
                return self.preview.region(*self._input()) != self.preview.shown
        return False

    def _show_state(self) -> None:
        task = self._task
        self.run_button.setEnabled(task is None or self._previewing)
        self.cancel_button.setEnabled(task is not None)
        self.bar.setValue(round(100 * task.fraction) if task else 0)
        self.bar.setFormat(task.stage if task else "")

    def _run(self) -> None:
        self._cancel()
        self._start(self._full_task, previewing=False)
        self._show_state()

    def _start(self, make: Callable[[], Task], previewing: bool) -> None:
        try:
            task = make()
        except (TypeError, ValueError) as refusal:
            self._show_error(refusal)
            return
        self._task, self._previewing = task, previewing
        task.start(self._closed)

    def _finish(self, task: Task) -> None:
        if task.cancelled:
            if not self._previewing:
                self.messages.setPlainText("Cancelled.")
        elif failure := task.outcome.exception():
            self._show_error(failure)
        else:
            result = task.outcome.result()
            self.messages.setPlainText("\n".join(result.report["notices"]))
            task.show(result)

    def _show_error(self, error: BaseException) -> None:
        self.messages.setPlainText(f"Error: {error}")
        self.preview.forget_result()  # It would pass for the result of the present options.

    def _input(self) -> tuple[Layer, Image]:
        if (source := self.source.layer()) is None:
            raise ValueError("open an image first")
        return source, _layers.image_of(source, self.axes.text().strip())

    def _options(self, image: Image) -> dict[str, Any]:
        return {
            keyword: _layers.companion_of(value, image, keyword)
            if isinstance(value, Layer)
            else value
            for keyword, value in self.form.values().items()
        }

    def _full_task(self) -> Task:
        op, (source, image) = self.op.currentText(), self._input()
        place = {} if op == _OFF_GRID else _layers.placement(source, image.axes, {})
        look = {"colormap": source.colormap, "blending": source.blending}

        def show(result: Result[Any]) -> None:
            self.preview.live.setChecked(False)
            made = {key: _layers.further_output(one, place) for key, one in result.outputs.items()}
            for key, (pixels, where) in (made | {op: (result.array, place)}).items():
                about = {"name": f"{source.name} {key}", "metadata": {"hbip": result.report}}
                self._viewer.add_image(pixels, **about, **look, **where)

        return Task(op, image, self._options(image), show)

    def _preview_task(self) -> Task:
        op, (source, image) = self.op.currentText(), self._input()
        region = self.preview.region(source, image)
        keywords = _layers.placement(source, image.axes, region) | {"colormap": source.colormap}

        def show(result: Result[Any]) -> None:
            if self._previewed != (source, op, region):
                self.preview.forget_result()
            self._previewed, self.preview.shown = (source, op, region), region
            self.preview.show_result(result.array, result.report, keywords)

        values = _for_region(op, self._options(image), region)
        return Task(op, _layers.cropped(image, region), values, show)


def _for_region(op: str, values: dict[str, Any], region: Region) -> dict[str, Any]:
    """Without the further outputs, and with the region's part of the mask."""
    outputs = {row.keyword for row in options(op) if row.kind == "output"}
    values = {keyword: value for keyword, value in values.items() if keyword not in outputs}
    if "mask" in values:
        values["mask"] = _layers.cropped(values["mask"], region)
    return values
