"""Deconvolution's time and memory, beside deconwolf's."""

import bisect
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import plots
import simulate
import stacks
import tifffile
from measure import Cost, Trial, flags, run
from peers import deconwolf
from peers.deconwolf import DECONWOLF, USUAL_ITERATIONS
from stacks import Stack
from workspace import Workspace
from writing import (
    Loss,
    above_one,
    losses,
    paragraph,
    quality_and_time,
    section,
    size,
    table,
    time_and_memory,
)

PROGRAMS = ("dw", "dw_bw")
SCALE = 4


@dataclass(frozen=True)
class Race:
    """To deconwolf's best PSNR."""

    name: str
    peer: Trial
    peer_line: plots.Line
    default: Trial
    capped: dict[int, Trial]

    @property
    def cap(self) -> int | None:
        good = [cap for cap, trial in self.capped.items() if trial.decibels >= self.peer.decibels]
        return min(good, default=None)

    @property
    def matching_ratio(self) -> float:
        return self.capped[self.cap].seconds / self.peer.seconds if self.cap else float("inf")

    @property
    def default_ratio(self) -> float:
        return self.default.seconds / self.peer.seconds


def search_caps(attempt: Callable[[int], Trial], goal: float, default: Trial) -> dict[int, Trial]:
    """Doubles the cap until it reaches the goal or no longer binds, and then bisects."""
    trials: dict[int, Trial] = {}

    def reaches(cap: int) -> bool:
        trials[cap] = attempt(cap)
        return trials[cap].decibels >= goal

    cap = 1
    while not reaches(cap):
        if trials[cap].decibels == default.decibels:
            return trials
        cap *= 2
    bisect.bisect(range(cap // 2 + 1, cap), False, key=reaches)
    return trials


def race(stack: Stack, threads: int) -> Race:
    peer, line = DECONWOLF.race(stack, threads, DECONWOLF.curve(stack, threads).iterations)
    default = stack.trial(threads)
    capped = search_caps(lambda cap: stack.trial(threads, iterations=cap), peer.decibels, default)
    return Race(stack.name, peer, line, default, capped)


def race_table(races: list[Race]) -> str:
    titles = (f"{DECONWOLF} at best", "hbip, as good", "Ratio", "hbip by default", "Ratio")
    rows = [
        (
            r.name,
            f"{quality_and_time(r.peer)} ({r.peer_line.marked + 1})",
            f"{quality_and_time(r.capped[r.cap])} ({r.cap})" if r.cap else "never",
            f"{r.matching_ratio:.2f}",
            quality_and_time(r.default),
            f"{r.default_ratio:.2f}",
            f"{r.default.megabytes:.0f} / {r.peer.megabytes:.0f}",
        )
        for r in races
    ]
    matching = geometric_mean(r.matching_ratio for r in races)
    default = geometric_mean(r.default_ratio for r in races)
    mean = ("Geometric mean", "", "", f"{matching:.2f}", "", f"{default:.2f}", "")
    return table(("Case", *titles, "Peak MB, hbip / deconwolf"), [*rows, mean])


def dapi(work: Workspace, image: Path) -> Stack:
    """Each program models the PSF from the optics in its own default way."""
    na, wavelength, index, pixel, step = 1.45, 461, 1.512, 130, 300
    optics = {"na": na, "wavelength": wavelength, "immersion_index": index}
    voxel = {"pixel_size": pixel / 1000, "z_step": step / 1000}
    stack = Stack("DAPI nucleus", work.subfolder("dapi"), optics | voxel)
    for copy in (stack.data, stack.light):
        shutil.copyfile(image, copy)
    if not stack.psf.exists():
        lens = flags(NA=na, lam=wavelength, ni=index, resxy=pixel, resz=step)
        extent = flags(size=work.sized(181, 15), nslice=work.sized(79, 7))
        run("dw_bw", *lens, *extent, stack.psf)
    return stack


def label(stack: Stack) -> str:
    with tifffile.TiffFile(stack.data) as file:
        return f"{stack.name} at {size(file.series[0].shape)}"


def usual_stacks(work: Workspace) -> Iterator[Stack]:
    if work.dapi:
        yield dapi(work, work.dapi)
    for scale in (1, SCALE):
        for name in simulate.CASES:
            if name not in stacks.WIDEFIELD:
                yield stacks.simulated(work, name, scale)


def thread_gain(work: Workspace, name: str, shared: Cost) -> str:
    gain = stacks.simulated(work, name, SCALE).deconvolve(1).seconds / shared.seconds
    return f"On {name}, {work.threads} threads are {gain:.2f} times as fast as one."


def lost(races: list[Race], usual: list[tuple[str, Cost, Cost]]) -> Iterator[Loss]:
    yield from (("Never as good as deconwolf", r.name) for r in races if not r.cap)
    yield from above_one("Later to be as good", {r.name: r.matching_ratio for r in races if r.cap})
    runs = [*((r.name, r.default, r.peer) for r in races), *usual]
    yield from above_one("Slower by default", {name: a.seconds / b.seconds for name, a, b in runs})
    yield from above_one("More memory", {name: a.megabytes / b.megabytes for name, a, b in runs})


def markdown(work: Workspace) -> str:
    large = [stacks.simulated(work, name, SCALE) for name in stacks.WIDEFIELD]
    races = [race(stack, work.threads) for stack in large]
    panels = {
        r.name: {"hbip": plots.capped_runs(r.capped, r.default), "deconwolf": r.peer_line}
        for r in races
    }
    usual = [
        (label(stack), stack.deconvolve(work.threads), deconwolf.usual_run(stack, work.threads))
        for stack in usual_stacks(work)
    ]
    rows = [
        (name, time_and_memory(own), time_and_memory(peer), f"{own.seconds / peer.seconds:.2f}")
        for name, own, peer in usual
    ]
    credit = """The DAPI nucleus, by Erik Wernersson, is deconwolf's demo (`--dapi`); each program
        models its PSF from the optics."""
    return section(
        "Deconvolution: speed",
        paragraph(f"""
            Whole processes on stacks of {size(large[0].truth.shape)}, with hbip's tuning included
            and deconwolf's FFTW plans cached. *As good* is the least `--iterations` that reaches
            deconwolf's best PSNR. Iterations are in brackets, and a ratio is hbip's time over
            deconwolf's. {thread_gain(work, races[0].name, races[0].default)}"""),
        race_table(races),
        plots.quality_against_time(work, "speed", panels),
        paragraph(f"Default runs on other images. {credit if work.dapi else ''}"),
        table(("Image", "hbip", f"deconwolf, {USUAL_ITERATIONS} iterations", "Ratio"), rows),
        losses(lost(races, usual)),
    )
