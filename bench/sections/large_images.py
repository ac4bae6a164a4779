"""Deconvolution under a bound on memory: how far tiles differ from one piece, and their cost."""

import json
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import simulate
import stacks
import tifffile
from measure import hbip_filter, relative_error
from workspace import SEED, Workspace
from writing import Row, figure, paragraph, section, size, table, time_and_memory

PROGRAMS = ()
CASES = ("nuclei-widefield", "filaments-widefield")
DROPPED_ROWS = 8
PERIOD = 256
ITERATIONS = 3
LEAST_BOUND_MEGABYTES = 384


def tile_count(report: Path) -> int:
    return len(json.loads(report.read_text())["solves"])


def agreement(work: Workspace, name: str, memory: str) -> Row:
    stack = stacks.simulated(work, name, 4)
    settings, report, cut = (
        stack.folder / file for file in ("whole.json", "tiled.json", "cut.tif")
    )
    whole, whole_image = stack.trial(work.threads, report=settings), stack.result()
    tiled = stack.trial(work.threads, settings=settings, memory=memory, report=report)
    difference = relative_error(stack.result(), whole_image)
    simulate.write_stack(cut, tifffile.imread(stack.data)[:, :-DROPPED_ROWS], simulate.WIDEFIELD)
    hbip_filter("deconv", cut, stack.output, settings=settings, threads=work.threads)
    far = np.s_[:, : whole_image.shape[1] // 2]
    return (
        f"{name}, {size(whole_image.shape)}",
        f"{whole.decibels:.2f} dB, {time_and_memory(whole)}",
        f"{tiled.decibels:.2f} dB, {time_and_memory(tiled)}",
        tile_count(report),
        f"{difference:.2%}",
        f"{relative_error(stack.result()[far], whole_image[far]):.2%}",
    )


def periodic_photons(psf: np.ndarray, depth: int, rng: simulate.Rng) -> np.ndarray:
    """A widefield image of nuclei that continues across its edges."""
    shape = (depth + len(psf) - 1, PERIOD, PERIOD)
    spectrum = np.fft.rfftn(simulate.nuclei(rng, shape)) * np.fft.rfftn(psf, shape, (0, 1, 2))
    blurred = np.fft.irfftn(spectrum, shape, (0, 1, 2))[-depth:].clip(0)
    return np.asarray(blurred * simulate.BRIGHT.peak_photons / np.percentile(blurred, 99.9))


def repeated_stack(folder: Path, psf: np.ndarray, depth: int, side: int) -> Path:
    """Repeats a block with fresh noise, and holds one plane at a time."""
    path, rng = folder / f"nuclei-{depth}-{side}.tif", np.random.default_rng(SEED)
    camera, repeats = simulate.BRIGHT, math.ceil(side / PERIOD)

    def planes() -> Iterator[np.ndarray]:
        for plane in periodic_photons(psf, depth, rng):
            counts = camera.gain * rng.poisson(np.tile(plane, (repeats, repeats))[:side, :side])
            yield rng.normal(counts + camera.offset, camera.read_noise).astype(np.float32)

    if not path.exists():
        partial, shape, axes = folder / "partial.tif", (depth, side, side), {"axes": "ZYX"}
        tifffile.imwrite(partial, planes(), shape=shape, dtype="f4", bigtiff=True, metadata=axes)
        partial.rename(path)
    return path


def costs(work: Workspace, memory: str) -> Iterator[Row]:
    folder, depth = work.subfolder("large"), work.sized(40, 8)
    psf = simulate.scalar_psf(simulate.WIDEFIELD, (33, 65, 65)).astype(np.float32)
    simulate.write_stack(folder / "psf.tif", psf, simulate.WIDEFIELD)
    large = work.sized(round(math.sqrt(work.gigabytes * 1e9 / 4 / depth)), 96)
    runs: list[tuple[int, dict[str, object]]] = [
        (large, {"psf": folder / "psf.tif", "memory": memory, "iterations": ITERATIONS}),
        (work.sized(768, 48), {"settings": folder / f"{large}.json"}),
    ]
    for side, options in runs:
        source, report = repeated_stack(folder, psf, depth, side), folder / f"{side}.json"
        options |= {"threads": work.threads, "report": report}
        cost, voxels = hbip_filter("deconv", source, folder / "out.tif", **options), depth * side**2
        stack = f"{size((depth, side, side))}, {4e-9 * voxels:.2g} GB"
        yield stack, tile_count(report), time_and_memory(cost), figure(1e6 * cost.seconds / voxels)
    (folder / "out.tif").unlink()


def markdown(work: Workspace) -> str:
    small_bound = "256M"
    large_bound = f"{max(LEAST_BOUND_MEGABYTES, round(work.gigabytes * 1024 / 3))}M"
    return section(
        "Large images",
        paragraph(f"""
            Tiles under `--memory {small_bound}`, with the values that one piece chose. The floor is
            how far the untiled result moves when the stack loses {DROPPED_ROWS} rows, measured in
            the half that is away from them."""),
        table(
            ("Case", "One piece", "Tiled", "Tiles", "Difference", "Floor"),
            [agreement(work, name, small_bound) for name in CASES],
        ),
        paragraph(f"""
            A stack of `--gigabytes {work.gigabytes:g}` under `--memory {large_bound}`, tuning
            included, and then a smaller one with the same values and no bound. Both stop after
            {ITERATIONS} iterations, which shortens the run and leaves its memory as it is."""),
        table(("Stack", "Tiles", "Time and memory", "µs a voxel"), costs(work, large_bound)),
    )
