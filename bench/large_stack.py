"""Deconvolve under a bound on memory, and print the tables of docs/benchmarks.md.

`cost` times a stack of any size against a part of it that is solved in one piece. `agreement`
compares tiled and untiled results. Needs hbip-filter and GNU time on PATH; `cost` also needs twice
the stack's size on disk.
"""

import argparse
import json
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import simulate
import tifffile
from measure import Cost, print_heading, print_row, psnr, run

PERIOD = 256
DROPPED_ROWS = 8
AGREEMENT_CASES = ["nuclei-2d", "nuclei-confocal", "nuclei-widefield", "filaments-widefield"]


def deconvolve(folder: Path, source: str, name: str, *options: object) -> Cost:
    """Writes NAME.tif and NAME.json."""
    files = ("--report", folder / f"{name}.json", folder / source, folder / f"{name}.tif")
    return run("hbip-filter", "--op", "deconv", *options, *files)


def tile_count(report: Path) -> int:
    return len(json.loads(report.read_text())["solves"])


def periodic_photons(folder: Path, depth: int, rng: simulate.Rng) -> np.ndarray:
    """A widefield image of nuclei that continues across its edges. Writes its PSF."""
    psf = simulate.scalar_psf(simulate.WIDEFIELD, (33, 65, 65))
    simulate.write_stack(folder / "psf.tif", psf.astype(np.float32), simulate.WIDEFIELD)
    shape = (depth + len(psf) - 1, PERIOD, PERIOD)
    spectrum = np.fft.rfftn(simulate.nuclei(rng, shape)) * np.fft.rfftn(psf, shape, (0, 1, 2))
    blurred = np.fft.irfftn(spectrum, shape, (0, 1, 2))[-depth:].clip(0)
    return np.asarray(blurred * simulate.BRIGHT.peak_photons / np.percentile(blurred, 99.9))


def write_planes(path: Path, photons: np.ndarray, side: int, rng: simulate.Rng) -> None:
    """Repeats the block with fresh noise, and holds one plane at a time."""
    camera, repeats = simulate.BRIGHT, math.ceil(side / PERIOD)

    def planes() -> Iterator[np.ndarray]:
        for plane in photons:
            counts = camera.gain * rng.poisson(np.tile(plane, (repeats, repeats))[:side, :side])
            yield rng.normal(counts + camera.offset, camera.read_noise).astype(np.float32)

    shape, axes = (len(photons), side, side), {"axes": "ZYX"}
    tifffile.imwrite(path, planes(), shape=shape, dtype=np.float32, bigtiff=True, metadata=axes)


def cost(args: argparse.Namespace) -> None:
    """The untiled run takes the large one's values, so its time includes no tuning."""
    folder, rng = args.folder, np.random.default_rng(1)
    side = round(math.sqrt(args.gigabytes * 1e9 / 4 / args.depth))
    photons = periodic_photons(folder, args.depth, rng)
    write_planes(folder / "large.tif", photons, side, rng)
    write_planes(folder / "part.tif", photons, args.untiled_side, rng)
    cap = ("--iterations", args.iterations) if args.iterations else ()
    bounded = ("--psf", folder / "psf.tif", "--memory", args.memory, *cap)
    runs = [
        ("tiled", "large.tif", side, bounded),
        ("untiled", "part.tif", args.untiled_side, ("--settings", folder / "tiled.json")),
    ]
    print_heading("Run", "Stack", "Tiles", "Seconds", "Peak MB", "µs a voxel")
    for name, source, width, options in runs:
        spent = deconvolve(folder, source, name, *options)
        per_voxel = 1e6 * spent.seconds / (args.depth * width**2)
        figures = (f"{spent.seconds:.1f}", f"{spent.megabytes:.0f}", f"{per_voxel:.2f}")
        size = f"{args.depth} x {width} x {width}"
        print_row(name, size, tile_count(folder / f"{name}.json"), *figures)


def percent(image: np.ndarray, reference: np.ndarray) -> str:
    return f"{100 * np.linalg.norm(image - reference) / np.linalg.norm(reference):.2f}%"


def compare(folder: Path, name: str, memory: str) -> None:
    """The floor is what an untiled result moves by, far from the edge that loses a few rows."""
    _, _, optics, camera = simulate.CASES[name]
    data, truth = (tifffile.imread(folder / file) for file in ("data.tif", "truth.tif"))
    simulate.write_stack(
        folder / "cut.tif", np.array(data[..., :-DROPPED_ROWS, :], ndmin=3), optics
    )
    deconvolve(folder, "data.tif", "whole", "--psf", folder / "psf.tif", "--offset", camera.offset)
    settings = ("--settings", folder / "whole.json")
    peak = deconvolve(folder, "data.tif", "tiled", *settings, "--memory", memory).megabytes
    deconvolve(folder, "cut.tif", "moved", *settings)
    whole, tiled, moved = (
        tifffile.imread(folder / f"{n}.tif") for n in ("whole", "tiled", "moved")
    )
    far = np.s_[..., : data.shape[-2] * 3 // 4, :]
    print_row(
        name,
        f"{tile_count(folder / 'tiled.json')} in {peak:.0f} MB",
        percent(tiled + camera.offset, whole + camera.offset),
        percent(tiled, whole),
        percent(moved[far], whole[far]),
        *(f"{psnr(folder / file, truth):.2f}" for file in ("whole.tif", "tiled.tif")),
    )


def agreement(args: argparse.Namespace) -> None:
    titles = ("Difference", "Without offset", "Floor", "Untiled dB", "Tiled dB")
    print_heading("Case", "Tiles", *titles)
    for name in args.cases:
        folder = args.folder / f"{name}-seed1-scale{args.scale}"
        if not (folder / "case.json").exists():
            simulate.write_case(folder, name, 1, args.scale)
        compare(folder, name, args.memory)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    timing, comparing = commands.add_parser("cost"), commands.add_parser("agreement")
    for command, action in ((timing, cost), (comparing, agreement)):
        command.add_argument("folder", type=Path, help="for the stacks")
        command.add_argument("--memory", required=True)
        command.set_defaults(action=action)
    timing.add_argument("--gigabytes", type=float, required=True, help="of float32 pixels")
    timing.add_argument("--iterations", type=int, help="a cap for both runs, to save time")
    timing.add_argument("--depth", type=int, default=80)
    timing.add_argument("--untiled-side", type=int, default=768)
    comparing.add_argument("--scale", type=int, default=4)
    comparing.add_argument("--cases", nargs="+", choices=simulate.CASES, default=AGREEMENT_CASES)
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    args.action(args)


if __name__ == "__main__":
    main()
