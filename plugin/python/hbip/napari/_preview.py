"""The preview's sliders, and its two layers: a rectangle to drag, and the result within it."""

import math
from typing import Any

import numpy as np
from napari import Viewer
from napari.layers import Layer
from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QCheckBox, QGridLayout, QLabel, QPushButton, QSlider, QWidget

from .. import Image
from ._layers import Region

_WIDTH, _SLICES = 96, 16  # Of the first region. Small enough to follow a slider.
_DECADES, _STEPS = 2, 20  # A slider's reach to each side, and its steps in a decade.
_STRENGTHS = {"lam": ("λ", "lambda"), "eta": ("η", "eta")}  # The symbol, and the report's key.


class Strength(QSlider):
    """A logarithmic slider around a value."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setRange(-_DECADES * _STEPS, _DECADES * _STEPS)
        self.setEnabled(False)
        self.label = QLabel()
        self.label.setMinimumWidth(60)
        self._middle = 0.0

    def text(self) -> str:
        return f"{self._middle * 10 ** (self.value() / _STEPS):.3g}"

    def follow(self, used: float) -> None:
        """Centres the slider on the value of a preview, unless that value came from it."""
        if used != float(self.text()):
            self._middle = used
            self.blockSignals(True)
            self.setValue(0)
            self.blockSignals(False)
        self.setEnabled(used > 0)
        self.label.setText(self.text())


class Preview(QWidget):
    changed = Signal()
    strengths_chosen = Signal(dict)  # Text by keyword. Empty text is the option's default.

    def __init__(self, viewer: Viewer) -> None:
        super().__init__()
        self._viewer = viewer
        self.rectangle: Any = None
        self.result: Any = None
        self.shown: Region = {}
        self.live = QCheckBox("Live preview")
        self.live.toggled.connect(self._switch)
        self.reset = QPushButton("Reset λ and η")
        self.reset.clicked.connect(self._reset)
        self.sliders = {keyword: Strength() for keyword in _STRENGTHS}
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.live, 0, 0, 1, 2)
        layout.addWidget(self.reset, 0, 2)
        layout.setColumnStretch(1, 1)
        for line, (keyword, slider) in enumerate(self.sliders.items(), 1):
            for column, part in enumerate((QLabel(_STRENGTHS[keyword][0]), slider, slider.label)):
                layout.addWidget(part, line, column)
            slider.valueChanged.connect(self._slide)

    def owns(self, layer: Layer) -> bool:
        # Never `is`: napari hands a plugin a new proxy of a layer each time.
        return layer in (self.rectangle, self.result)

    def _slide(self) -> None:
        """Fixes both, since one that was left to itself would make up for the other."""
        for slider in self.sliders.values():
            slider.label.setText(slider.text())
        self.strengths_chosen.emit({key: slider.text() for key, slider in self.sliders.items()})

    def _reset(self) -> None:
        self.strengths_chosen.emit(dict.fromkeys(self.sliders, ""))

    def _switch(self, live: bool) -> None:
        if not live:
            self._remove(self.result)
            self._remove(self.rectangle)
            for slider in self.sliders.values():
                slider.setEnabled(False)
        self.changed.emit()

    def _remove(self, layer: Layer | None) -> None:
        if layer in self._viewer.layers:
            self._viewer.layers.remove(layer)

    def _moved(self, event: Any) -> None:
        if event.action in ("added", "changed"):
            self.changed.emit()

    def _draw_rectangle(self, source: Layer, lengths: dict[str, int]) -> None:
        size = np.array([lengths["Y"], lengths["X"]])
        width = np.minimum(size, _WIDTH)
        top, left = (size - width) // 2 - 0.5  # Coordinates are those of the pixels' centres.
        corners = np.array([[0, 0], [0, 1], [1, 1], [1, 0]]) * width + (top, left)
        leading = [0] * (source.ndim - 2)
        world = np.array([source.data_to_world([*leading, *at])[-2:] for at in corners])
        self.rectangle = self._viewer.add_shapes(
            [world / source.scale[-2:]],
            shape_type="rectangle",
            name="hbip region",
            scale=source.scale[-2:],
            units=source.units[-2:],
            edge_color="yellow",
            edge_width=0.5,
            face_color="transparent",
        )
        self.rectangle.mode = "select"
        self.rectangle.events.data.connect(self._moved)

    def region(self, source: Layer, image: Image) -> Region:
        """The rectangle, at the time point in view and on slices around the one in view."""
        if not image.axes[: source.ndim].endswith("YX"):
            raise ValueError("a preview needs Y and X as the layer's last axes")
        lengths = dict(zip(image.axes, image.pixels.shape, strict=True))
        if self.rectangle not in self._viewer.layers or not self.rectangle.data:
            self._remove(self.rectangle)
            self._draw_rectangle(source, lengths)
        leading = self._viewer.dims.point[:-2]
        world = (self.rectangle.data_to_world(corner) for corner in self.rectangle.data[-1])
        corners = np.array([source.world_to_data([*leading, *corner]) for corner in world])
        region = {}
        for axis, along in zip(image.axes, corners.T, strict=False):
            if axis in "YX":
                region[axis] = _between(along.min(), along.max(), lengths[axis])
            elif axis != "C":
                count = _SLICES if axis == "Z" else 1
                region[axis] = _around(along[0], count, lengths[axis], self.shown.get(axis))
        return region

    def show_result(self, pixels: Any, report: dict[str, Any], keywords: dict[str, Any]) -> None:
        """The display range stays while the region does, so that settings can be compared."""
        if self.result in self._viewer.layers:
            self.result.data = pixels
        else:
            self.result = self._viewer.add_image(pixels, name="hbip preview", **keywords)
            darkest, bright = np.percentile(pixels, (0, 99.8))  # A few spots would hide the rest.
            if darkest < bright:
                self.result.contrast_limits = (darkest, bright)
            if self.rectangle in self._viewer.layers:
                layers = self._viewer.layers
                layers.move(layers.index(self.rectangle), len(layers))
                layers.selection.active = self.rectangle
        for keyword, slider in self.sliders.items():
            used = np.ravel(report[_STRENGTHS[keyword][1]])[0]  # That of the first channel.
            slider.follow(float(used) if isinstance(used, np.number) else 0)

    def forget_result(self) -> None:
        self._remove(self.result)


def _between(low: float, high: float, length: int) -> slice:
    start, stop = max(math.ceil(low), 0), min(math.floor(high) + 1, length)
    if start >= stop:
        raise ValueError("the preview's rectangle lies outside the image")
    return slice(start, stop)


def _around(position: float, count: int, length: int, earlier: slice | None) -> slice:
    index = min(max(round(position), 0), length - 1)
    if earlier and earlier.start <= index < earlier.stop <= length:
        return earlier
    start = max(min(index - count // 2, length - count), 0)
    return slice(start, min(start + count, length))
