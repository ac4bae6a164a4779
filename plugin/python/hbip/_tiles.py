"""A plan of tiles, and the solving of any one of them. All the layout is the library's."""

from collections.abc import Callable, Iterator
from ctypes import byref
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._filter import Filter
from ._library import (
    TRANSFER,
    check,
    hbip_box,
    hbip_geometry,
    hbip_sink,
    hbip_source,
    hbip_tile,
    lib,
)
from ._memory import view
from ._types import Progress

Box = tuple[slice, ...]  # Along the library's five axes.


def shape_of_box(box: Box) -> tuple[int, ...]:
    return tuple(side.stop - side.start for side in box)


def within(box: Box, outer: Box) -> Box:
    pairs = zip(box, outer, strict=True)
    return tuple(slice(side.start - whole.start, side.stop - whole.start) for side, whole in pairs)


def _box(box: hbip_box, channels: int = 1, frames: int = 1) -> Box:
    corner = box.frame, box.channel, box.z, box.y, box.x
    shape = frames, channels, box.depth, box.height, box.width
    return tuple(slice(start, start + size) for start, size in zip(corner, shape, strict=True))


def _transfer(owner: Filter, copy: Callable[[Box, NDArray[np.float32]], None]) -> Any:
    def call(user: int, box: hbip_box, pixels: int, error: int) -> None:
        copy(_box(box), view(pixels, shape_of_box(_box(box)), np.float32))

    return TRANSFER(owner.guarded(call))


def _source(owner: Filter, geometry: hbip_geometry, read: Callable[[Box], Any]) -> hbip_source:
    def copy(box: Box, pixels: NDArray[np.float32]) -> None:
        pixels[:] = read(box)

    return hbip_source(geometry, _transfer(owner, copy))


def make_plan(
    planner: Filter, geometry: hbip_geometry, read: Callable[[Box], Any], progress: Progress
) -> dict[str, Any]:
    source = _source(planner, geometry, read)
    planner.run(lambda: check(lib.hbip_filter_plan, planner.handle, byref(source)), progress)
    return planner.report()


@dataclass(frozen=True)
class Tile:
    index: int
    read: Box
    write: Box


@dataclass(frozen=True, eq=False)
class Job:
    """All that another process needs, beside a tile's pixels."""

    op: str
    geometry: bytes
    axes: str
    options: dict[str, Any]  # With the plan as the settings.

    def _filter(self) -> Filter:
        worker = Filter(self.op)
        worker.configure(self.options, self.axes)
        return worker

    def tiles(self) -> Iterator[Tile]:
        worker, tile = self._filter(), hbip_tile()
        for index in range(lib.hbip_filter_tile_count(worker.handle)):
            check(lib.hbip_filter_tile, worker.handle, index, byref(tile))
            read = _box(tile.read, tile.read_channels, tile.read_frames)
            yield Tile(index, read, _box(tile.write, tile.channels))

    def solve(self, tile: Tile, pixels: NDArray[Any]) -> NDArray[np.float32]:
        """From the pixels of `tile.read` to those of `tile.write`."""
        worker, solved = self._filter(), np.empty(shape_of_box(tile.write), np.float32)

        def write(box: Box, values: NDArray[np.float32]) -> None:
            solved[within(box, tile.write)] = values

        geometry = hbip_geometry.from_buffer_copy(self.geometry)
        source = _source(worker, geometry, lambda box: pixels[within(box, tile.read)])
        sink = hbip_sink(_transfer(worker, write))
        arguments = worker.handle, tile.index, byref(source), byref(sink)
        worker.run(lambda: check(lib.hbip_filter_run_tile, *arguments), None)
        return solved
