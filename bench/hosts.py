"""Time each host against the C call, and the ITK filter against ITK's Richardson-Lucy.

Needs hbip-filter, hbip-host-c and hbip-host-itk (targets that are built on request), and GNU time,
on PATH, and the package hbip (PYTHONPATH=build/python). Richardson-Lucy gets its best setting: the
camera's offset removed, single precision, and the number of iterations that comes nearest to the
truth.
"""

import argparse
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import hbip
import numpy as np
import simulate
import tifffile
from measure import print_heading, print_row, psnr, run, usable_cpus

WIDEFIELD = [name for name in simulate.CASES if "widefield" in name]
STOPS = (1, 2, 3, 5, 8, 12, 18, 27, 40, 60, 90)


@dataclass(frozen=True)
class Job:
    image: Path
    psf: Path
    output: Path
    threads: int


def driver(program: str, job: Job, *more: object) -> float:
    """What the program prints: as a rule, the seconds of the call alone."""
    words = (program, job.image, job.psf, job.output, job.threads, *more)
    return float(subprocess.run([*map(str, words)], capture_output=True, check=True).stdout)


def command_line(job: Job) -> float:
    """The whole process, with its reading and writing."""
    options = ("--op", "deconv", "--threads", job.threads, "--psf", job.psf)
    return run("hbip-filter", *options, job.image, job.output).seconds


def calibrated(path: Path) -> hbip.Image:
    with tifffile.TiffFile(path) as file:
        pixels, micrometres = file.pages.first.tags["XResolution"].value
        z_step = (file.imagej_metadata or {}).get("spacing", 0)
        return hbip.Image(file.asarray(), pixel_size=micrometres / pixels, z_step=z_step)


def python(job: Job) -> float:
    """The call alone, with its conversion to float32."""
    image, psf = calibrated(job.image), calibrated(job.psf)
    began = time.perf_counter()
    result = hbip.deconvolve(image, psf, threads=job.threads)
    seconds = time.perf_counter() - began
    tifffile.imwrite(job.output, result)
    return seconds


# Each deconvolves with default settings, writes the output, and returns seconds. C comes first.
HOSTS: dict[str, Callable[[Job], float]] = {
    "C": partial(driver, "hbip-host-c"),
    "Command line": command_line,
    "ITK": partial(driver, "hbip-host-itk"),
    "Python": python,
}


def case(root: Path, name: str, scale: int) -> Path:
    folder = root / f"{name}-seed1-scale{scale}"
    if not (folder / "case.json").exists():
        simulate.write_case(folder, name, 1, scale)
    return folder


def overhead_table(folders: list[Path], threads: int, repeats: int) -> None:
    print_heading("Input", "Host", "Seconds", "Over the C call", "Same pixels")
    for folder in folders:
        jobs = {
            host: Job(folder / "data.tif", folder / "psf.tif", folder / f"{host}.tif", threads)
            for host in HOSTS
        }
        # Hosts take turns, so that a slow spell of the machine falls on all.
        rounds = [[HOSTS[host](job) for host, job in jobs.items()] for _ in range(repeats)]
        best = np.min(rounds, axis=0)
        expected = tifffile.imread(jobs["C"].output)
        shape = " x ".join(map(str, expected.shape))
        for (host, job), seconds in zip(jobs.items(), best, strict=True):
            same = np.array_equal(tifffile.imread(job.output), expected)
            excess = f"{seconds / best[0] - 1:+.1%}"
            print_row(shape, host, f"{seconds:.3f}", excess, "yes" if same else "no")


@dataclass(frozen=True)
class Trial:
    decibels: float
    seconds: float
    iterations: int


def trial(job: Job, truth: np.ndarray, method: str, iterations: int) -> Trial:
    seconds = driver("hbip-host-itk", job, method, iterations)
    return Trial(psnr(job.output, truth), seconds, iterations)


def best_stop(job: Job, truth: Path) -> int:
    """Of Richardson-Lucy. The search is slow, so its answer is kept beside the case."""
    kept = truth.with_name("best-stop.txt")
    if not kept.exists():
        kept.write_text(f"{driver('hbip-host-itk', replace(job, output=truth), 'search'):.0f}")
    return int(kept.read_text())


def race(name: str, folder: Path, threads: int) -> None:
    """Both filters get the same image. hbip tunes itself, and its time includes that."""
    offset = np.float32(simulate.CASES[name][3].offset)
    job = Job(folder / "light.tif", folder / "psf.tif", folder / "race.tif", threads)
    light = (tifffile.imread(folder / "data.tif") - offset).clip(0)
    tifffile.imwrite(job.image, light, imagej=True, metadata={"axes": "ZYX"})
    truth = tifffile.imread(folder / "truth.tif")
    peer = trial(job, truth, "rl", best_stop(job, folder / "truth.tif"))
    trials = (trial(job, truth, "hbip", iterations) for iterations in STOPS)
    own = next((t for t in trials if t.decibels >= peer.decibels), None)
    default = driver("hbip-host-itk", job)
    print_row(
        name,
        f"{peer.decibels:.2f} dB, {peer.seconds:.2f} s ({peer.iterations})",
        f"{own.decibels:.2f} dB, {own.seconds:.2f} s ({own.iterations})" if own else "never",
        f"{peer.seconds / own.seconds:.1f}" if own else "",
        f"{psnr(job.output, truth):.2f} dB, {default:.2f} s",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the cases and the results")
    parser.add_argument("--tables", nargs="+", choices=("overhead", "race"))
    parser.add_argument("--only", nargs="+", choices=WIDEFIELD, default=WIDEFIELD)
    parser.add_argument("--threads", type=int, default=usable_cpus())
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    if not args.tables or "overhead" in args.tables:
        folders = [case(args.folder, args.only[0], scale) for scale in (1, 4)]
        overhead_table(folders, args.threads, args.repeats)
    if not args.tables or "race" in args.tables:
        peer_title = "Richardson-Lucy at best (iterations)"
        print_heading("Case", peer_title, "hbip, as good", "Times as fast", "hbip by default")
        for name in args.only:
            race(name, case(args.folder, name, 1), args.threads)


if __name__ == "__main__":
    main()
