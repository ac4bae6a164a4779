"""Running an operation on an image."""

from collections.abc import Mapping
from ctypes import byref
from typing import Any

from numpy.typing import NDArray

from . import _itk
from ._filter import Filter, Result
from ._images import Image, adopt, lend, main_image, with_axes_of
from ._library import check, hbip_geometry, hbip_image, lib
from ._progress import Progress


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
    configured = Filter(op)
    configured.configure(options, labelled.axes)
    if configured.outputs and not full_output:
        raise ValueError(f"{next(iter(configured.outputs))} needs full_output=True")
    made, pixels = _run_whole(configured, labelled, progress)
    array = with_axes_of(labelled, pixels.pop(""))
    if _itk.is_image(image):
        array = _as_itk(op, array, made, image)
    outputs = {name: with_axes_of(labelled, further) for name, further in pixels.items()}
    return Result(array, configured.report(), outputs) if full_output else array


def _run_whole(
    configured: Filter, image: Image, progress: Progress
) -> tuple[hbip_geometry, dict[str, NDArray[Any]]]:
    lent, made = lend(image), hbip_image()
    pixels: dict[str, NDArray[Any]] = {}

    def work() -> None:
        check(lib.hbip_filter_run, configured.handle, byref(lent), byref(made))
        outputs: Mapping[str, hbip_image] = {"": made, **configured.outputs}
        pixels.update((name, adopt(output)) for name, output in outputs.items() if output.pixels)

    configured.run(work, progress)
    return made.geometry, pixels


def _as_itk(op: str, array: NDArray[Any], made: hbip_geometry, model: Any) -> Any:
    if op == "radon":
        return _itk.centred(array, (made.pixel_width, made.pixel_height, made.z_step))
    return _itk.on_same_grid(array, model)
