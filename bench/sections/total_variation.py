"""Fused, graph and total variation problems beside CVXPY with Clarabel, and prox_tv."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import cvxpy
import hbip
import numpy as np
import prox_tv
from measure import Cost, relative_error, timed
from regression import solve_files
from scipy import io, sparse, spatial
from workspace import SEED, Workspace
from writing import (
    Loss,
    Row,
    above_one,
    duration,
    figure,
    losses,
    paragraph,
    release,
    section,
    table,
    time_and_memory,
)

PROGRAMS = ("hbip-solve",)
NOISE = 0.3
REPEATS = 3


@dataclass(frozen=True)
class Problem:
    """Minimise |y - A u|^2 / 2 + weight |D u|_1. No matrix is the identity."""

    data: np.ndarray
    analysis: Any
    weight: float
    matrix: Any = None
    prox: Callable[[], np.ndarray] | None = None
    by_name: Callable[[], Any] | None = None  # hbip as prox_tv is called: in Python, with no D.


def differences(size: int) -> Any:
    return sparse.eye(size - 1, size, 1) - sparse.eye(size - 1, size)


def noisy(clean: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return np.asarray(clean + rng.normal(0, NOISE, clean.shape))


def steps(size: int, rng: np.random.Generator) -> np.ndarray:
    levels = rng.normal(size=50) * (rng.random(50) < 0.5)
    return np.asarray(levels[np.arange(size) * len(levels) // size])


def discs(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Overlapping discs, at points of the unit square."""
    distances = spatial.distance_matrix(points, rng.random((12, 2)))
    return np.asarray((distances < rng.uniform(0.05, 0.25, 12)) @ rng.normal(size=12))


def picture(side: int, rng: np.random.Generator) -> tuple[np.ndarray, Any]:
    """An image, and its differences along both axes."""
    eye, step = sparse.eye(side), differences(side)
    image = discs(np.indices((side, side)).reshape(2, -1).T / side, rng)
    return image, sparse.vstack([sparse.kron(step, eye), sparse.kron(eye, step)])


def named(y: np.ndarray, weight: float, **penalty: Any) -> Callable[[], Any]:
    return partial(hbip.solve, None, y, lam=weight / y.size, eta=0, scale="none", **penalty)


def fused(size: int, rng: np.random.Generator) -> Problem:
    y, weight, sparsity = noisy(steps(size, rng), rng), 5.0, 0.01

    def prox() -> np.ndarray:
        level = prox_tv.tv1_1d(y, weight)
        return np.asarray(np.sign(level) * np.maximum(np.abs(level) - weight * sparsity, 0))

    analysis = sparse.vstack([sparsity * sparse.eye(size), differences(size)])
    by_name = named(y, weight, penalty="fused", sparsity=sparsity)
    return Problem(y, analysis, weight, prox=prox, by_name=by_name)


def graph(size: int, rng: np.random.Generator) -> Problem:
    """Random points, each joined to its five nearest."""
    points = rng.random((size, 2))
    nearest = spatial.KDTree(points).query(points, 6)[1]
    pairs = np.c_[np.repeat(np.arange(size), 5), nearest[:, 1:].ravel()]
    edges, eye = np.unique(np.sort(pairs), axis=0), sparse.eye(size, format="csr")
    return Problem(noisy(discs(points, rng), rng), eye[edges[:, 0]] - eye[edges[:, 1]], 0.2)


def tv(size: int, rng: np.random.Generator) -> Problem:
    side, weight = round(size**0.5), 0.3
    image, analysis = picture(side, rng)
    y = noisy(image, rng)
    grid = y.reshape(side, -1)
    by_name = named(grid, weight, penalty="tv")
    return Problem(y, analysis, weight, None, lambda: prox_tv.tv1_2d(grid, weight), by_name)


def tv_deblurring(size: int, rng: np.random.Generator) -> Problem:
    """A sparse A that blurs over 3 x 3 pixels."""
    side = round(size**0.5)
    image, analysis = picture(side, rng)
    blur = sparse.diags([0.2, 0.6, 0.2], [-1, 0, 1], (side, side))
    matrix = sparse.kron(blur, blur, "csc")
    return Problem(noisy(matrix @ image, rng), analysis, 0.2, matrix)


PROBLEMS = (
    *((make, size) for make in (fused, graph, tv) for size in (10_000, 100_000)),
    (tv_deblurring, 10_000),
)


def solve_from_files(problem: Problem, folder: Path) -> tuple[np.ndarray, Cost]:
    """Its duality gap certifies u as the reference."""
    io.mmwrite(folder / "y.mtx", problem.data[:, None])
    io.mmwrite(folder / "D.mtx", problem.analysis)
    model: dict[str, object] = {"analysis": folder / "D.mtx", "scale": "none", "eta": 0}
    if problem.matrix is not None:
        io.mmwrite(folder / "A.mtx", problem.matrix)
        model["matrix"] = folder / "A.mtx"
    lam = problem.weight / len(problem.data)
    runs = [solve_files(folder, **model, lam=lam) for _ in range(REPEATS)]
    fit, megabytes = min(runs, key=lambda run: run[0].report["seconds"])
    if not fit.report["gap"] <= 1e-10 * fit.report["objective"]:
        raise RuntimeError("the reference is not the minimiser")
    return fit.u, Cost(fit.report["seconds"], megabytes)


def clarabel(problem: Problem) -> tuple[np.ndarray, float]:
    u = cvxpy.Variable(problem.analysis.shape[1])
    misfit = problem.data - (u if problem.matrix is None else problem.matrix @ u)
    cost = cvxpy.sum_squares(misfit) / 2 + problem.weight * cvxpy.norm1(problem.analysis @ u)
    model = cvxpy.Problem(cvxpy.Minimize(cost))
    model.solve(cvxpy.CLARABEL)
    return u.value, model.solver_stats.solve_time


@dataclass(frozen=True)
class Race:
    name: str
    own: Cost
    by_name: float | None
    peers: dict[str, tuple[float, float]]  # Seconds, and the error.

    def cell(self, peer: str) -> str:
        if peer not in self.peers:
            return ""
        seconds, error = self.peers[peer]
        return f"{duration(seconds)} ({error:.0e})"

    def row(self) -> Row:
        lead = figure(self.peers["Clarabel"][0] / self.own.seconds)
        return (
            self.name,
            time_and_memory(self.own),
            self.cell("Clarabel"),
            lead,
            duration(self.by_name) if self.by_name else "",
            self.cell("prox_tv"),
        )

    def lost(self) -> Iterator[Loss]:
        for peer, (seconds, _) in self.peers.items():
            own = self.by_name if peer == "prox_tv" and self.by_name else self.own.seconds
            yield from above_one(f"Slower than {peer}", {self.name: own / seconds})


def quickest(call: Callable[[], Any]) -> tuple[np.ndarray, float]:
    u, seconds = min((timed(call) for _ in range(REPEATS)), key=lambda run: run[1])
    return u.ravel(), seconds


def race(name: str, problem: Problem, folder: Path) -> Race:
    reference, own = solve_from_files(problem, folder)
    runs, by_name = {"Clarabel": clarabel(problem)}, None
    if problem.prox and problem.by_name:
        runs["prox_tv"] = quickest(problem.prox)
        u, by_name = quickest(problem.by_name)
        if relative_error(u, reference) > 1e-8:
            raise RuntimeError("the penalty by name has another minimiser")
    peers = {peer: (seconds, relative_error(u, reference)) for peer, (u, seconds) in runs.items()}
    return Race(f"{name.replace('_', ' ')}, {len(reference)}", own, by_name, peers)


def markdown(work: Workspace) -> str:
    folder, shrink = work.subfolder("total-variation"), work.sized(1, 50)
    races = [
        race(make.__name__, make(size // shrink, np.random.default_rng(SEED)), folder)
        for make, size in PROBLEMS
    ]
    titles = (
        "Problem, unknowns",
        "hbip",
        release("Clarabel"),
        "Times as fast",
        "hbip by name",
        release("prox_tv"),
    )
    return section(
        "Fused, graph and total variation problems",
        paragraph(f"""
            A is the identity, but for the deblurring. The graph joins random points to their five
            nearest. All run at their default tolerances, and a peer's relative distance from the
            minimiser is in brackets. Times leave out reading files and CVXPY's modelling; hbip's
            and prox_tv's are the best of {REPEATS}. hbip gets D as a matrix, as Clarabel does, and
            then the penalty by name in Python, as prox_tv does."""),
        table(titles, (race.row() for race in races)),
        losses(loss for race in races for loss in race.lost()),
    )
