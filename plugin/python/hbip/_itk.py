"""ITK images. ITK is imported only by a caller who already has one."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

_MICROMETRES = 1000  # In ITK's unit, the millimetre.


def is_image(image: object) -> bool:
    return "itk" in sys.modules and hasattr(image, "GetBufferedRegion")


def describe(image: Any) -> tuple[NDArray[Any], str, float, float, float]:
    """The fields of an Image. A spacing of 1 throughout is ITK's way to say unknown."""
    pixels = sys.modules["itk"].array_view_from_image(image)
    axes = "TZYX"[-image.GetImageDimension() :]
    spacing = list(image.GetSpacing())[:3]
    scale = _MICROMETRES if any(step != 1 for step in spacing) else 0
    x, y, z = (scale * step for step in [*spacing, 0][:3])
    return pixels, axes + "C" * (pixels.ndim - len(axes)), x, z, y


def _from_array(pixels: NDArray[Any], is_vector: bool) -> Any:
    # A view would dangle once only an ITK pipeline held the image.
    return sys.modules["itk"].image_from_array(np.ascontiguousarray(pixels), is_vector=is_vector)


def on_same_grid(pixels: NDArray[Any], model: Any) -> Any:
    image = _from_array(pixels, pixels.ndim > model.GetImageDimension())
    image.SetRegions(model.GetBufferedRegion())
    image.SetSpacing(model.GetSpacing())
    image.SetOrigin(model.GetOrigin())
    image.SetDirection(model.GetDirection())
    return image


def centred(pixels: NDArray[Any], voxel: tuple[float, ...]) -> Any:
    """Slices around the origin. `voxel` is along x, y and z in micrometres, or 0."""
    image = _from_array(pixels, False)
    spacing = np.array([size / _MICROMETRES or 1 for size in (*voxel, 0)[: pixels.ndim]], float)
    image.SetSpacing(spacing.tolist())
    image.SetOrigin((spacing * (1 - np.array(pixels.shape[::-1])) / 2).tolist())
    return image
