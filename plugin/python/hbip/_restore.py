"""Running an operation on an image."""

from ctypes import byref
from typing import Any

from numpy.typing import NDArray

from . import _itk
from ._filter import Filter, Result
from ._images import Image, adopt, is_lazy, lend, main_image, with_axes_of
from ._library import check, hbip_geometry, hbip_image, lib
from ._types import Progress


def run(
    op: str,
    image: Any,
    /,
    *,
    axes: str | None = None,
    progress: Progress = None,
    full_output: bool = False,
    **options: Any,
) -> Any:
    """Runs one of `operations()` by name, with the keywords that `deconvolve` describes."""
    labelled = main_image(image, axes)
    if is_lazy(labelled.pixels):
        from ._dask import run_lazily

        return run_lazily(op, labelled, options, progress, full_output)
    configured = configured_filter(op, labelled, options, full_output)
    pixels, geometry = _run_whole(configured, labelled, progress)
    array = with_axes_of(labelled, pixels)
    if _itk.is_image(image):
        array = _as_itk(op, array, geometry, image)
    return result_of(configured, labelled, array) if full_output else array


def configured_filter(op: str, image: Image, options: dict[str, Any], full_output: bool) -> Filter:
    configured = Filter(op)
    configured.configure(options, image.axes)
    if configured.requested and not full_output:
        raise ValueError(f"{next(iter(configured.requested))} needs full_output=True")
    return configured


def result_of(ended: Filter, image: Image, array: Any) -> Result[Any]:
    outputs = {name: with_axes_of(image, pixels) for name, pixels in ended.outputs.items()}
    return Result(array, ended.report(), outputs)


def _run_whole(
    configured: Filter, image: Image, progress: Progress
) -> tuple[NDArray[Any], hbip_geometry]:
    lent, made = lend(image), hbip_image()
    adopted = []

    def work() -> None:
        check(lib.hbip_filter_run, configured.handle, byref(lent), byref(made))
        adopted.append(adopt(made))  # Here, so that an interrupted caller leaks nothing.

    configured.run(work, progress)
    return adopted[0], made.geometry


def _as_itk(op: str, array: NDArray[Any], made: hbip_geometry, model: Any) -> Any:
    if op == "radon":
        return _itk.centred(array, (made.pixel_width, made.pixel_height, made.z_step))
    return _itk.on_same_grid(array, model)
