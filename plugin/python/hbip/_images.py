"""Between arrays with any order of axes and the library's images."""

from ctypes import byref
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _itk
from ._library import hbip_geometry, hbip_image, lib
from ._memory import dense, on_release, require_real, view

ORDER = "TCZYX"  # The library's.


@dataclass(frozen=True, eq=False)
class Image:
    """An array with its axes and its voxel size in micrometres, where 0 is unknown.

    It serves wherever an image does, such as for a PSF on other voxels than the image's.
    """

    pixels: Any
    axes: str = ""
    pixel_size: float = 0
    z_step: float = 0
    pixel_height: float = 0  # If pixels are not square.


def _labelled(source: Any, name: str) -> Image:
    image = source if isinstance(source, Image) else Image(source)
    if _itk.is_image(source):
        image = Image(*_itk.describe(source))
    pixels = image.pixels
    if hasattr(pixels, "dims") and hasattr(pixels, "data"):  # xarray
        if not image.axes and all(str(dim).upper() in tuple(ORDER) for dim in pixels.dims):
            image = replace(image, axes="".join(pixels.dims))
        elif not image.axes and pixels.ndim > 2:
            raise ValueError(f"{name} has the dimensions {pixels.dims}: name its axes from {ORDER}")
        pixels = pixels.data
    if not is_lazy(pixels):
        pixels = np.asanyarray(pixels)
    require_real(pixels.dtype, name)
    return replace(image, pixels=pixels)


def _with_axes(image: Image, axes: str, name: str) -> Image:
    axes, shape = axes.upper(), image.pixels.shape
    if len(axes) != len(shape) or len(set(axes) & set(ORDER)) != len(axes):
        raise ValueError(
            f"{name} has the shape {shape}, so its axes must be {len(shape)} different letters "
            f"of {ORDER}, not {axes!r}"
        )
    return replace(image, axes=axes)


def is_lazy(pixels: Any) -> bool:
    """Dask and Zarr arrays are read only where they are needed."""
    return type(pixels).__module__.partition(".")[0] in ("dask", "zarr")


def main_image(source: Any, axes: str | None) -> Image:
    image = _labelled(source, "the image")
    axes, shape = axes or image.axes, image.pixels.shape
    if not axes and (len(shape) > 3 or (len(shape) == 3 and shape[-1] <= 4)):
        example = "YXC" if len(shape) == 3 else ORDER[-len(shape) :]
        raise ValueError(f"the shape {shape} is ambiguous: name the axes, as in axes={example!r}")
    return _with_axes(image, axes or ORDER[-len(shape) :], "the image")


def companion_image(source: Any, main_axes: str, name: str) -> Image:
    """A PSF, say. It has the main image's axes, less time and then channels if it has fewer."""
    image = _labelled(source, name)
    count = image.pixels.ndim
    fewer = ("".join(a for a in main_axes if a not in ORDER[:dropped]) for dropped in range(5))
    axes = next((axes for axes in fewer if len(axes) == count), "ZYX"[-count:])
    return _with_axes(image, image.axes or axes, name)


def in_order(image: Image) -> Any:
    """A view of the pixels with the library's five axes."""
    absent = "".join(axis for axis in ORDER if axis not in image.axes)
    padded = image.pixels[(None,) * len(absent)]
    return padded.transpose([(absent + image.axes).index(axis) for axis in ORDER])


def with_axes_of(image: Image, pixels: Any) -> Any:
    """Undoes `in_order`. An axis that `image` lacks comes first, if it is longer than 1."""
    lengths = dict(zip(ORDER, pixels.shape, strict=True))
    kept = [axis for axis in ORDER if axis in image.axes or lengths[axis] > 1]
    wanted = [axis for axis in kept if axis not in image.axes] + list(image.axes)
    squeezed = pixels[tuple(slice(None) if axis in kept else 0 for axis in ORDER)]
    return squeezed.transpose([kept.index(axis) for axis in wanted])


def geometry_of(image: Image) -> hbip_geometry:
    lengths = dict(zip(image.axes, image.pixels.shape, strict=True))
    sizes = (image.pixel_size, image.pixel_height or image.pixel_size, image.z_step)
    if not all(0 <= size < np.inf for size in sizes):
        raise ValueError(f"a voxel cannot have the size {sizes}")
    return hbip_geometry(*(lengths.get(axis, 1) for axis in "XYZCT"), *sizes)


def shape_of(geometry: hbip_geometry) -> tuple[int, ...]:
    return geometry.frames, geometry.channels, geometry.depth, geometry.height, geometry.width


def lend(image: Image) -> hbip_image:
    """The struct keeps its pixels alive."""
    if is_lazy(image.pixels):
        image = replace(image, pixels=np.asarray(image.pixels))
    pixels = dense(in_order(image), np.float32, "the image")
    lent = hbip_image(geometry_of(image), pixels.ctypes.data)
    lent.owner = pixels
    return lent


def adopt(made: hbip_image) -> NDArray[np.float32]:
    """Takes over the pixels of an image that the library made."""
    pixels = view(made.pixels, shape_of(made.geometry), np.float32)
    on_release(pixels.base, lib.hbip_image_release, byref(made))
    return pixels
