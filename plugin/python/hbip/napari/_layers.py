"""Between napari's layers and hbip's images."""

from dataclasses import replace
from typing import Any

import numpy as np
from napari.layers import Layer
from napari.utils.transforms import CompositeAffine

from .. import Image
from .._images import ORDER, companion_image, main_image

Region = dict[str, slice]  # By the letter of the axis. An axis that is absent is whole.


def _stated_axes(layer: Layer) -> str:
    labels = [str(label).upper() for label in layer.axis_labels]
    return "".join(labels) if set(labels) <= set(ORDER) else ""


def _micrometres(layer: Layer, axes: str, axis: str) -> float:
    """0 is unknown. A scale without a unit may be a mere aspect ratio."""
    index = axes.find(axis)
    if not 0 <= index < layer.ndim or not layer.units[index].is_compatible_with("um"):
        return 0
    return abs(float((layer.scale[index] * layer.units[index]).m_as("um")))


def _read(layer: Layer, axes: str) -> Image:
    axes = axes or _stated_axes(layer)
    if getattr(layer, "rgb", False) and "C" not in axes.upper():
        axes = (axes or "YX" * (layer.ndim == 2)) + "C"
    return Image(layer.data[0] if layer.multiscale else layer.data, axes)


def _calibrated(layer: Layer, image: Image) -> Image:
    width, height, step = (_micrometres(layer, image.axes, axis) for axis in "XYZ")
    return replace(image, pixel_size=width, pixel_height=height, z_step=step)


def image_of(layer: Layer, axes: str) -> Image:
    """Without `axes` they are the layer's labels, or else hbip's guess."""
    return _calibrated(layer, main_image(_read(layer, axes), None))


def companion_of(layer: Layer, main: Image, name: str) -> Image:
    return _calibrated(layer, companion_image(_read(layer, ""), main.axes, name))


def cropped(image: Image, region: Region) -> Image:
    """An axis of length 1 stays, as when a mask has one slice for all."""
    lengths = zip(image.axes, image.pixels.shape, strict=True)
    box = (region.get(axis, slice(None)) if n > 1 else slice(None) for axis, n in lengths)
    return replace(image, pixels=image.pixels[tuple(box)])


def placement(layer: Layer, axes: str, region: Region) -> dict[str, Any]:
    """The keywords that lay a new layer over a region of this one."""
    corner = [region[axis].start if axis in region else 0 for axis in axes[: layer.ndim]]
    transform = {key: getattr(layer, key) for key in ("scale", "translate", "rotate", "shear")}
    return transform | {
        "translate": CompositeAffine(**transform)(corner),
        "affine": layer.affine.affine_matrix,
        "units": layer.units,
        "axis_labels": layer.axis_labels,
        "rgb": layer.rgb,
    }


def further_output(pixels: Any, place: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Its channels need not be the image's, and are never colours. Any new axis comes first."""
    if place.get("rgb"):
        pixels = np.moveaxis(pixels, -1, 0)
    if place and pixels.ndim > len(place["scale"]):
        leading = {"scale": 1, "translate": 0, "units": "pixel", "axis_labels": "C"}
        place = {key: (first, *place[key]) for key, first in leading.items()}
    return pixels, place | {"rgb": False}
