"""Run hbip beside ASTRA, svmbir and RTK, and print the tables of docs/benchmarks.md.

Needs hbip-filter, hbip-project and GNU time on PATH, and the Python packages astra-toolbox, svmbir
and itk-rtk. hbip-filter is timed as a whole process, and the peers only while they compute.
"""

import argparse
import os
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np
import scan_peers as peers
import simulate_scans
import tifffile
from measure import Cost, print_heading, print_row, psnr, run, usable_cpus
from scan_peers import MAGNIFICATION, Geometry
from scipy import ndimage

PHOTONS = 1e4
DEEPEST_SHADOW = 2.5
ASTRA_PROJECTORS = {"parallel": ("line", "linear", "strip"), "fan": ("line_fanflat",)}
# Tuned against the truth at half the size, and halved as the voxels' values are.
RTK_GAMMA = 0.0003
RTK_ROUNDS = 10


def orbit(beam: str, views: int, side: int) -> Geometry:
    span = np.pi if beam == "parallel" else 2 * np.pi
    return Geometry(beam, np.arange(views) * span / views, 3.0 * side)


def project(
    geometry: Geometry, volume: np.ndarray, threads: int, repeats: int = 1
) -> tuple[np.ndarray, float]:
    """hbip's projections, and the seconds of a projection and a back projection."""
    views, (planes, _, side) = len(geometry.angles), volume.shape
    arguments = (geometry.beam, views, planes, side, geometry.source, repeats)
    done = subprocess.run(
        ["hbip-project", *map(str, arguments)],
        input=geometry.angles.tobytes() + volume.astype(np.float32).tobytes(),
        capture_output=True,
        check=True,
        env=os.environ | {"OMP_NUM_THREADS": str(threads)},
    )
    rays = np.frombuffer(done.stdout, np.float32).reshape(views, planes, side)
    return rays, sum(map(float, done.stderr.split()))


def smooth_object(planes: int, side: int) -> np.ndarray:
    """Blobs a few voxels wide, with no symmetry, that fade towards the edges."""
    noise = np.random.default_rng(1).standard_normal((planes, side, side))
    z, y, x = np.meshgrid(*((np.arange(n) + 0.5) / n * 2 - 1 for n in noise.shape), indexing="ij")
    blobs = ndimage.gaussian_filter(noise, 3).clip(0) * (1 - x * x - y * y - z * z).clip(0)
    return np.asarray(ndimage.gaussian_filter(blobs, 1), np.float32)


def agreement_table(_: Path, threads: int) -> None:
    print_heading("Beam", "Peer", "Difference", "In the worst view")
    for beam, peer in (("parallel", "linear"), ("fan", "strip_fanflat"), ("cone", "Joseph")):
        volume = smooth_object(96, 96) if beam == "cone" else smooth_object(1, 256)
        geometry = orbit(beam, 48, volume.shape[-1])
        if beam == "cone":
            theirs = peers.rtk_project(geometry, volume)
        else:
            theirs = peers.astra_project(geometry, volume[0], peer)[0][:, None]
        squares = ((project(geometry, volume, threads)[0] - theirs) ** 2).sum((1, 2))
        sizes = (theirs**2).sum((1, 2))
        errors = np.sqrt([squares.sum() / sizes.sum(), (squares / sizes).max()])
        name = f"{'RTK' if beam == 'cone' else 'ASTRA'}, {peer}"
        print_row(beam, name, *(f"{error:.2%}" for error in errors))


def projector_table(_: Path, threads: int) -> None:
    """ASTRA's projectors use one thread, and its fastest is the one shown."""
    print_heading("512², 360 views", "ASTRA", "hbip, 1 thread", "Speed-up", f"{threads} threads")
    volume = smooth_object(1, 512)
    for beam, kinds in ASTRA_PROJECTORS.items():
        geometry = orbit(beam, 360, 512)
        peer = min(peers.astra_project(geometry, volume[0], kind)[1] for kind in kinds * 2)
        alone, shared = (project(geometry, volume, count, 5)[1] for count in (1, threads))
        times = [f"{1000 * seconds:.0f} ms" for seconds in (peer, alone, shared)]
        print_row(beam, *times[:2], f"{peer / alone:.1f}", times[2])


def scanned(paths: np.ndarray, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Noisy line integrals, and the truth in their units."""
    density = DEEPEST_SHADOW / paths.max()
    counts = np.random.default_rng(1).poisson(PHOTONS * np.exp(-density * paths))
    return -np.log(np.maximum(counts, 1) / PHOTONS).astype(np.float32), density * truth


def binned(array: np.ndarray, *factors: int) -> np.ndarray:
    shape = [n for side, f in zip(array.shape, factors, strict=True) for n in (side // f, f)]
    return np.asarray(array.reshape(shape).mean(tuple(range(1, len(shape), 2))))


def reconstruct(folder: Path, geometry: Geometry, data: np.ndarray, threads: int) -> Cost:
    """With defaults, into hbip.tif."""
    tifffile.imwrite(folder / "projections.tif", data, photometric="minisblack")
    np.savetxt(folder / "angles.txt", np.degrees(geometry.angles))
    options: list[object] = ["--angles", folder / "angles.txt", "--threads", threads]
    if geometry.beam != "parallel":
        options += ["--geometry", geometry.beam, "--detector-pitch", MAGNIFICATION]
        options += ["--source-axis", geometry.source]
        options += ["--source-detector", MAGNIFICATION * geometry.source]
    files = (folder / "projections.tif", folder / "hbip.tif")
    return run("hbip-filter", "--op", "radon", *options, *files)


def print_race(
    folder: Path, name: str, own: Cost, peer: tuple[np.ndarray, float], truth: np.ndarray
) -> None:
    tifffile.imwrite(folder / "peer.tif", peer[0], photometric="minisblack")
    cells = [
        f"{seconds:.2f} s, {psnr(folder / file, truth):.2f} dB"
        for seconds, file in ((own.seconds, "hbip.tif"), (peer[1], "peer.tif"))
    ]
    print_row(name, *cells, f"{peer[1] / own.seconds:.1f}")


def slices_table(folder: Path, threads: int) -> None:
    """The sparse-view case 16 times over, each slice with its own noise."""
    print_heading("Scan", "hbip", "svmbir, matrix cached", "Speed-up")
    side, fine, slices = 256, simulate_scans.FINE, 16
    geometry = orbit("parallel", simulate_scans.CASES["sparse-view"].views, side)
    image = simulate_scans.phantom(np.random.default_rng([1, 0]), side * fine)
    offsets = (np.arange(2 * side) + 0.5 - side) / 2
    paths = np.stack([simulate_scans.project(image, a, offsets, None) for a in geometry.angles])
    data, truth = scanned(binned(paths, 1, 2)[:, None].repeat(slices, 1), binned(image, fine, fine))
    peer = peers.svmbir_reconstruct(geometry, data, threads, folder / "svmbir")
    own = reconstruct(folder, geometry, data, threads)
    print_race(folder, "16 slices of 256², 60 views", own, peer, truth)


def grainy_ball(side: int) -> np.ndarray:
    """A shell around a textured body with pores and grains."""
    rng = np.random.default_rng(1)
    axis = ((np.arange(side) + 0.5) / side * 2 - 1).astype(np.float32)
    z, y, x = np.meshgrid(axis, axis, axis, indexing="ij", sparse=True)
    texture = ndimage.zoom(rng.standard_normal((16, 16, 16), np.float32), side / 16, order=1)
    radius = np.sqrt((x / 0.88) ** 2 + (y / 0.8) ** 2 + (z / 0.76) ** 2)
    volume = np.where(radius < 0.92, 0.35 + 0.04 * texture, np.float32(0.8) * (radius < 1))
    for i in range(90):
        size, a, b, c = rng.uniform((0.02, -0.4, -0.4, -0.4), (0.1, 0.4, 0.4, 0.4)).tolist()
        volume[(x - a) ** 2 + (y - b) ** 2 + (z - c) ** 2 < size**2] = (0, 1, 0.5)[i % 3]
    return np.asarray(volume)


def cone_scan(folder: Path, geometry: Geometry, side: int) -> tuple[np.ndarray, np.ndarray]:
    """Traced by RTK through a grid twice as fine, and kept for the next run."""
    file = folder / "cone.npz"
    if not file.exists():
        volume = grainy_ball(2 * side)
        paths = peers.rtk_project(Geometry("cone", geometry.angles, 2 * geometry.source), volume)
        np.savez(file, paths=binned(paths, 1, 2, 2) / 2, truth=binned(volume, 2, 2, 2))
    return scanned(**np.load(file))


def cone_table(folder: Path, threads: int) -> None:
    print_heading("Scan", "hbip", f"RTK with total variation, {RTK_ROUNDS} rounds", "Speed-up")
    geometry = orbit("cone", 128, 128)  # RTK fails with fewer views than voxels a side.
    data, truth = cone_scan(folder, geometry, 128)
    own = reconstruct(folder, geometry, data, threads)
    peer = peers.rtk_reconstruct(geometry, data, threads, RTK_GAMMA, RTK_ROUNDS)
    print_race(folder, "128³, 128 views", own, peer, truth)


def large_table(folder: Path, threads: int) -> None:
    print_heading("Scan", "Time", "Memory", "PSNR")
    geometry = orbit("parallel", 1500, 2048)
    image = simulate_scans.phantom(np.random.default_rng(1), 2048)
    data, truth = scanned(project(geometry, image[None], threads)[0][:, 0], image)
    own = reconstruct(folder, geometry, data, threads)
    score = f"{psnr(folder / 'hbip.tif', truth):.2f} dB"
    print_row("2048², 1500 views", f"{own.seconds:.1f} s", f"{own.megabytes:.0f} MB", score)


TABLES: dict[str, Callable[[Path, int], None]] = {
    "agreement": agreement_table,
    "projector": projector_table,
    "slices": slices_table,
    "cone": cone_table,
    "large": large_table,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the scans and the results")
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--threads", type=int, default=usable_cpus())
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    for name in args.tables:
        TABLES[name](args.folder, args.threads)


if __name__ == "__main__":
    main()
