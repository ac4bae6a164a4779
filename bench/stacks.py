"""The images to deconvolve, as files that hbip and its peers can be given."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import simulate
import tifffile
from measure import Cost, Trial, hbip_filter, psnr
from workspace import SEED, Workspace

WIDEFIELD = [name for name in simulate.CASES if "widefield" in name]
TINY_SCALE = 0.25


@dataclass(frozen=True)
class Stack:
    """hbip gets the camera's counts and `options`. Peers get the light, which has no offset."""

    name: str
    folder: Path
    options: Mapping[str, object]

    @property
    def data(self) -> Path:
        return self.folder / "data.tif"

    @property
    def light(self) -> Path:
        return self.folder / "light.tif"

    @property
    def psf(self) -> Path:
        return self.folder / "psf.tif"

    @property
    def output(self) -> Path:
        """The latest result, of whichever program."""
        return self.folder / "output.tif"

    @cached_property
    def truth(self) -> np.ndarray:
        return np.asarray(tifffile.imread(self.folder / "truth.tif"))

    def result(self) -> np.ndarray:
        return np.asarray(tifffile.imread(self.output))

    def scored(self, cost: Cost) -> Trial:
        return Trial(cost.seconds, cost.megabytes, psnr(self.result(), self.truth))

    def deconvolve(self, threads: int, **options: object) -> Cost:
        return hbip_filter(
            "deconv", self.data, self.output, threads=threads, **self.options, **options
        )

    def trial(self, threads: int, **options: object) -> Trial:
        return self.scored(self.deconvolve(threads, **options))


def kept(name: str, folder: Path, write: Callable[[Path], None]) -> Stack:
    """`write` makes the files of simulate.py, unless an earlier run left them."""
    if not (folder / "case.json").exists():
        write(folder)
    offset = json.loads((folder / "case.json").read_text())["offset"]
    stack = Stack(name, folder, {"psf": folder / "psf.tif", "offset": offset})
    if not stack.light.exists():
        light = (tifffile.imread(stack.data) - np.float32(offset)).clip(0)
        tifffile.imwrite(stack.light, light, imagej=True, metadata={"axes": "ZYX"[-light.ndim :]})
    return stack


def simulated(work: Workspace, name: str, scale: int = 1) -> Stack:
    """A case of simulate.py, `scale` times as wide and as tall."""
    size = work.sized(float(scale), TINY_SCALE)
    folder = work.subfolder(f"{name}-scale{size:g}")
    return kept(name, folder, lambda folder: simulate.write_case(folder, name, SEED, size))
