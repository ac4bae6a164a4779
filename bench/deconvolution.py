"""Run hbip beside deconwolf, and print the tables of docs/benchmarks.md.

Needs hbip-filter, deconwolf's dw and dw_bw, and GNU time on PATH. deconwolf gets its best setting:
the camera's offset removed, float output, and FFTW plans cached by an earlier run.
"""

import argparse
import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import simulate
import tifffile
from measure import Cost, print_heading, print_row, psnr, run, usable_cpus

PEER_ITERATIONS = 50
PEER_STOPS = (2, 3, 4, 5, 7, 9, 12, 16, 20, 25, 30, 35, 45, 60, 75, 100, 130)
DAPI = {"na": 1.45, "wavelength": 461, "index": 1.512, "pixel": 130, "step": 300}


@dataclass(frozen=True)
class Job:
    """One image, as each program is given it."""

    folder: Path
    hbip_arguments: tuple[object, ...]
    peer_image: Path
    peer_psf: Path

    def hbip(self, threads: int) -> Cost:
        options = ("--op", "deconv", "--frame", "wavelet", "--threads", threads)
        return run("hbip-filter", *options, *self.hbip_arguments, self.folder / "hbip.tif")

    def peer(self, threads: int, iterations: int) -> Cost:
        options = ("--float", "--offset", 0, "--overwrite", "--verbose", 0, "--threads", threads)
        files = ("--out", self.folder / "dw.tif", self.peer_image, self.peer_psf)
        return run("dw", *options, "--iter", iterations, *files)


def simulated(root: Path, name: str, seed: int, scale: int) -> Job:
    folder = root / f"{name}-seed{seed}-scale{scale}"
    if not (folder / "case.json").exists():
        simulate.write_case(folder, name, seed, scale)
    offset = simulate.CASES[name][3].offset
    light = (tifffile.imread(folder / "data.tif") - np.float32(offset)).clip(0)
    tifffile.imwrite(folder / "light.tif", light, imagej=True)
    arguments = ("--psf", folder / "psf.tif", "--offset", offset, folder / "data.tif")
    return Job(folder, arguments, folder / "light.tif", folder / "psf.tif")


def dapi(root: Path, stack: Path) -> Job:
    """Each program models the PSF from the optics in its own default way."""
    folder = root / "dapi"
    folder.mkdir(parents=True, exist_ok=True)
    image, psf = shutil.copyfile(stack, folder / "data.tif"), folder / "psf.tif"
    lens = ("--NA", DAPI["na"], "--lambda", DAPI["wavelength"], "--ni", DAPI["index"])
    if not psf.exists():
        sampling = ("--resxy", DAPI["pixel"], "--resz", DAPI["step"])
        run("dw_bw", *lens, *sampling, "--size", 181, "--nslice", 79, psf)
    optics = ("--na", DAPI["na"], "--wavelength", DAPI["wavelength"])
    voxel = ("--pixel-size", DAPI["pixel"] / 1000, "--z-step", DAPI["step"] / 1000)
    return Job(folder, (*optics, "--immersion-index", DAPI["index"], *voxel, image), image, psf)


def best_peer_stop(job: Job, threads: int, truth: np.ndarray) -> tuple[float, int]:
    scores: list[tuple[float, int]] = []
    for iterations in PEER_STOPS:
        job.peer(threads, iterations)
        scores.append((psnr(job.folder / "dw.tif", truth), iterations))
        if max(scores) not in scores[-2:]:
            break
    return max(scores)


def quality_table(jobs: dict[str, Job], threads: int) -> None:
    print_heading("Case", "hbip, dB", "deconwolf at best, dB", "Its iterations", "Lead, dB")
    leads = []
    for name, job in jobs.items():
        truth = tifffile.imread(job.folder / "truth.tif")
        job.hbip(threads)
        own = psnr(job.folder / "hbip.tif", truth)
        best, iterations = best_peer_stop(job, threads, truth)
        leads.append(own - best)
        print_row(name, f"{own:.2f}", f"{best:.2f}", iterations, f"{leads[-1]:+.2f}")
    print_row("Mean", "", "", "", f"{np.mean(leads):+.2f}")


def speed_table(jobs: dict[str, Job], threads: int) -> None:
    peer_title = f"deconwolf, {PEER_ITERATIONS} iterations"
    print_heading("Stack", "hbip", peer_title, "Time ratio", "Memory ratio", "Gain over one thread")
    for name, job in jobs.items():
        job.peer(threads, 1)
        peer, own, alone = job.peer(threads, PEER_ITERATIONS), job.hbip(threads), job.hbip(1)
        costs = (f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB" for cost in (own, peer))
        ratios = (own.seconds / peer.seconds, own.megabytes / peer.megabytes)
        print_row(name, *costs, *(f"{x:.2f}" for x in (*ratios, alone.seconds / own.seconds)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the cases and the results")
    parser.add_argument("--dapi", type=Path, help="dapi_001.tif, from deconwolf's demo folder")
    parser.add_argument("--tables", nargs="+", choices=("quality", "speed"))
    parser.add_argument("--only", nargs="+", choices=simulate.CASES, default=list(simulate.CASES))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--threads", type=int, default=usable_cpus())
    args = parser.parse_args()
    if not args.tables or "quality" in args.tables:
        small = {name: simulated(args.folder, name, args.seed, 1) for name in args.only}
        quality_table(small, args.threads)
    if not args.tables or "speed" in args.tables:
        large = {name: simulated(args.folder, name, args.seed, 4) for name in args.only}
        real = {"DAPI nucleus": dapi(args.folder, args.dapi)} if args.dapi else {}
        speed_table(large | real, args.threads)


if __name__ == "__main__":
    main()
