"""Reconstruction with default settings beside svmbir, ASTRA and RTK: quality, then time."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from statistics import fmean

import numpy as np
import simulate_scans
import tifffile
from measure import Cost, Trial, psnr, timed
from peers import ct
from scan_geometry import Geometry, orbit, project, reconstruct
from workspace import SEED, Workspace, remembered
from writing import (
    Loss,
    Row,
    above_one,
    behind,
    figure,
    losses,
    paragraph,
    quality_and_time,
    release,
    section,
    table,
)

PROGRAMS = ("hbip-project",)
SLICES = 16
# Its default, and one near total variation. Each is the better on some scans.
SVMBIR_PRIORS = ({"p": 1.2, "T": 1.0}, {"p": 1.0, "T": 0.1})
# Tuned against the truth at 64 voxels a side. It shrinks as the voxels' values do.
RTK_GAMMA = 0.0006
RTK_ROUNDS = 10


@dataclass(frozen=True)
class Scan:
    geometry: Geometry
    data: np.ndarray
    truth: np.ndarray
    axis_shift: float = 0

    def score(self, image: np.ndarray) -> float:
        """Inside the detector's circle."""
        axis = np.arange(image.shape[-1]) - (image.shape[-1] - 1) / 2
        return psnr(image * (np.hypot(axis, axis[:, None]) <= len(axis) / 2), self.truth)

    def trial(self, image: np.ndarray, cost: Cost) -> Trial:
        return Trial(cost.seconds, cost.megabytes, self.score(image))

    def hbip(self, work: Workspace) -> Trial:
        folder = work.subfolder("tomography")
        return self.trial(*reconstruct(folder, self.geometry, self.data, work.threads))

    def svmbir(self, work: Workspace, **options: object) -> np.ndarray:
        data = self.data.reshape(len(self.data), -1, self.data.shape[-1])
        options["center_offset"] = self.axis_shift
        matrices = work.subfolder("svmbir")
        return ct.svmbir_reconstruct(self.geometry, data, work.threads, matrices, **options)


def simulated(work: Workspace, name: str) -> Scan:
    folder, case = work.subfolder(f"scan-{name}"), simulate_scans.CASES[name]
    if not (folder / "case.json").exists():
        simulate_scans.write_case(folder, name, SEED, work.sized(1, 0.25))
    source = json.loads((folder / "case.json").read_text()).get("source_axis", 0)
    angles = np.radians(np.loadtxt(folder / "angles.txt"))
    data, truth = (tifffile.imread(folder / file) for file in ("sinogram.tif", "truth.tif"))
    geometry = Geometry("fan" if case.fan else "parallel", angles, source)
    return Scan(geometry, data, truth, case.axis_shift)


def climb(score: Callable[[int], float]) -> float:
    """The top of a score that has one peak over the whole numbers, from 0."""
    score, place = cache(score), 0
    while (better := max(place, place - 1, place + 1, key=score)) != place:
        place = better
    return score(place)


def best_svmbir(work: Workspace, scan: Scan) -> float:
    def score(prior: dict[str, float], step: int) -> float:
        return scan.score(scan.svmbir(work, sharpness=(1 + step) / 2, **prior))

    return max(climb(partial(score, prior)) for prior in SVMBIR_PRIORS)


def best_sirt(_: Workspace, scan: Scan) -> float:
    return climb(lambda n: scan.score(ct.astra_sirt(scan.geometry, scan.data, round(160 * 1.4**n))))


def tuned_peer(work: Workspace, name: str, scan: Scan) -> tuple[str, float]:
    fan = scan.geometry.beam == "fan"
    package, best = ("astra-toolbox", best_sirt) if fan else ("svmbir", best_svmbir)
    kept = work.subfolder(f"scan-{name}") / f"{release(package)}.json"
    return release(package), remembered(kept, partial(best, work, scan))


def quality(work: Workspace) -> tuple[str, list[Loss]]:
    rows, leads = [], {}
    for name in simulate_scans.CASES:
        scan = simulated(work, name)
        own, (peer, best) = scan.hbip(work).decibels, tuned_peer(work, name, scan)
        leads[name] = own - best
        rows.append((name, f"{own:.2f}", f"{best:.2f} ({peer})", f"{leads[name]:+.2f}"))
    rows.append(("Mean", "", "", f"{fmean(leads.values()):+.2f}"))
    return table(("Case", "hbip", "Peer", "Lead"), rows), behind("the tuned peer", leads)


@dataclass(frozen=True)
class Race:
    name: str
    own: Trial
    peer_name: str = ""
    peer: Trial | None = None

    def row(self) -> Row:
        own = f"{quality_and_time(self.own)}, {self.own.megabytes:.0f} MB"
        if not self.peer:
            return self.name, own, "", ""
        peer = f"{self.peer_name}: {quality_and_time(self.peer)}"
        return self.name, own, peer, figure(self.peer.seconds / self.own.seconds)

    def lost(self) -> Iterator[Loss]:
        if self.peer:
            yield from behind(self.peer_name, {self.name: self.own.decibels - self.peer.decibels})
            ratio = self.own.seconds / self.peer.seconds
            yield from above_one(f"Slower than {self.peer_name}", {self.name: ratio})


def binned(array: np.ndarray, *factors: int) -> np.ndarray:
    shape = [n for side, f in zip(array.shape, factors, strict=True) for n in (side // f, f)]
    return np.asarray(array.reshape(shape).mean(tuple(range(1, len(shape), 2))))


def slices_race(work: Workspace) -> Race:
    """One slice many times over, each with its own noise."""
    side, views, fine, rng = (
        work.sized(256, 64),
        60,
        simulate_scans.FINE,
        np.random.default_rng(SEED),
    )
    geometry, image = orbit("parallel", views, side), simulate_scans.phantom(rng, side * fine)
    offsets = (np.arange(2 * side) + 0.5 - side) / 2
    paths = np.stack([simulate_scans.project(image, a, offsets, None) for a in geometry.angles])
    stack = binned(paths, 1, 2)[:, None].repeat(SLICES, 1)
    scan = Scan(geometry, *simulate_scans.scanned(rng, stack, binned(image, fine, fine)))
    scan.svmbir(work, max_iterations=1)
    result, seconds = timed(lambda: scan.svmbir(work))
    name = f"{SLICES} slices of {side}², {views} views"
    return Race(name, scan.hbip(work), "svmbir", scan.trial(result, Cost(seconds, np.nan)))


def cone_scan(work: Workspace, side: int) -> Scan:
    """Traced by RTK through a grid twice as fine. RTK fails with fewer views than voxels a side."""
    geometry, file = orbit("cone", side, side), work.subfolder("tomography") / f"cone-{side}.npz"
    if not file.exists():
        volume = simulate_scans.grainy_ball(np.random.default_rng(SEED), 2 * side)
        paths = ct.rtk_project(orbit("cone", side, 2 * side), volume)
        np.savez(file, paths=binned(paths, 1, 2, 2) / 2, truth=binned(volume, 2, 2, 2))
    return Scan(geometry, *simulate_scans.scanned(np.random.default_rng(SEED), **np.load(file)))


def cone_race(work: Workspace, side: int) -> Race:
    scan, gamma = cone_scan(work, side), RTK_GAMMA * 64 / side
    result, seconds = ct.rtk_reconstruct(scan.geometry, scan.data, work.threads, gamma, RTK_ROUNDS)
    peer = scan.trial(result, Cost(seconds, np.nan))
    return Race(f"{side}³ cone, {side} views", scan.hbip(work), "RTK", peer)


def large_slice(work: Workspace) -> Race:
    (side, views), rng = work.sized((2048, 1500), (64, 48)), np.random.default_rng(SEED)
    geometry, image = orbit("parallel", views, side), simulate_scans.phantom(rng, side)
    paths = project(geometry, image[None], work.threads)[0][:, 0]
    scan = Scan(geometry, *simulate_scans.scanned(rng, paths, image))
    return Race(f"{side}², {views} views", scan.hbip(work))


def markdown(work: Workspace) -> str:
    quality_table, lost = quality(work)
    cones = [cone_race(work, side) for side in work.sized((64, 128), (24, 32))]
    races = [slices_race(work), *cones, large_slice(work)]
    return section(
        "Tomography",
        paragraph(f"""
            PSNR in dB inside the detector's circle, on the 256² cases of `bench/simulate_scans.py`
            with seed {SEED}. hbip finds the axis itself. The peers are told it, and are tuned
            against the truth: svmbir in its prior, and ASTRA's non-negative SIRT in its
            iterations."""),
        quality_table,
        paragraph(f"""
            hbip is timed as a whole process, and a peer while it computes. svmbir has its defaults
            and a cached matrix. RTK ({release("itk-rtk")}) runs {RTK_ROUNDS} rounds of conjugate
            gradients and total variation, whose strength was tuned against the truth at 64³. More
            rounds may take it further."""),
        table(("Scan", "hbip", "Peer", "Times as fast"), (race.row() for race in races)),
        losses([*lost, *(loss for race in races for loss in race.lost())]),
    )
