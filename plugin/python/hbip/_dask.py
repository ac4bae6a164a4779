"""Lazy results: one plan, made at once, and then a task for each tile."""

from dataclasses import replace
from itertools import groupby
from typing import Any

import dask
import dask.array as da
import numpy as np
from numpy.typing import NDArray

from ._images import Image, companion_image, geometry_of, in_order, is_lazy, with_axes_of
from ._memory import filled
from ._options import options as rows_of
from ._restore import configured_filter, result_of
from ._tiles import Box, Job, Tile, make_plan, shape_of_box, within
from ._types import Progress

_READ_AHEAD_BYTES = 256 << 20
_NO_PIXELS = np.empty((0,) * 5, np.float32)


class _ReadAhead:
    """The plan reads row by row, and each read alone would compute whole chunks."""

    def __init__(self, pixels: Any) -> None:
        self._pixels = pixels
        self._box: Box = (slice(0, 0),) * 5
        self._held = _NO_PIXELS

    def __call__(self, box: Box) -> NDArray[Any]:
        sides = zip(box, self._box, strict=True)
        if not all(held.start <= side.start and side.stop <= held.stop for side, held in sides):
            self._box, self._held = self._widened(box), _NO_PIXELS
            self._held = filled(self._pixels[self._box].compute())
        return self._held[within(box, self._box)]

    def _widened(self, box: Box) -> Box:
        """The whole volume if it fits; else whole rows grow down the plane, and then along z."""
        depth, height, width = self._pixels.shape[2:]
        rows = _READ_AHEAD_BYTES // (width * self._pixels.dtype.itemsize)
        z, y, x = box[2:]
        if rows >= depth * height:
            return (*box[:2], slice(0, depth), slice(0, height), slice(0, width))
        if z.stop - z.start > 1 or x.stop - x.start < width:
            return box
        if rows >= height:
            z, y = slice(z.start, min(z.start + rows // height, depth)), slice(0, height)
        else:
            y = slice(y.start, min(max(y.start + rows, y.stop), height))
        return (*box[:2], z, y, x)


def _loaded_images(op: str, options: dict[str, Any], axes: str) -> dict[str, Any]:
    """The options with each image as a NumPy array, read once and fit to send."""
    loaded = dict(options)
    for keyword in (row.keyword for row in rows_of(op) if row.kind == "image"):
        if options.get(keyword) is not None:
            image = companion_image(options[keyword], axes, keyword)
            pixels = np.asarray(image.pixels) if is_lazy(image.pixels) else image.pixels.copy()
            loaded[keyword] = replace(image, pixels=pixels)
    return loaded


def _solve_tile(pixels: NDArray[Any], job: Job, tile: Tile) -> NDArray[np.float32]:
    return job.solve(tile, filled(pixels))


def _nested(blocks: list[tuple[Tile, Any]], axis: int = 0) -> Any:
    if axis == 5:
        return blocks[0][1]

    def start(block: tuple[Tile, Any]) -> int:
        return int(block[0].write[axis].start)

    return [_nested(list(row), axis + 1) for _, row in groupby(sorted(blocks, key=start), start)]


def _in_tiles(job: Job, pixels: Any) -> Any:
    shared = dask.delayed(job, traverse=False)  # One copy in the graph, however many tiles.
    blocks = []
    for tile in job.tiles():
        block = da.map_blocks(
            _solve_tile,
            pixels[tile.read].rechunk(-1),
            shared,
            dask.delayed(tile, traverse=False),
            chunks=shape_of_box(tile.write),
            meta=_NO_PIXELS,
        )
        blocks.append((tile, block))
    return da.block(_nested(blocks))


def run_lazily(
    op: str, image: Image, options: dict[str, Any], progress: Progress, full_output: bool
) -> Any:
    options = _loaded_images(op, options, image.axes)
    planner = configured_filter(op, image, options, full_output)
    if not isinstance(image.pixels, da.Array):
        image = replace(image, pixels=da.from_zarr(image.pixels))
    pixels, geometry = in_order(image), geometry_of(image)
    plan = make_plan(planner, geometry, _ReadAhead(pixels), progress)
    # The plan holds the rest.
    kept = {"threads", "memory", *(row.keyword for row in rows_of(op) if row.kind == "image")}
    for_workers = {key: options[key] for key in kept & options.keys()} | {"settings": plan}
    solved = _in_tiles(Job(op, bytes(geometry), image.axes, for_workers), pixels)
    chunks = pixels.chunks if solved.shape == pixels.shape else "auto"
    array = with_axes_of(image, solved.rechunk(chunks))
    return result_of(planner, image, array) if full_output else array
