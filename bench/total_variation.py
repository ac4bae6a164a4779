"""Time fused, graph and total variation problems beside CVXPY and prox_tv, and print a table.

Needs hbip-solve on PATH, and cvxpy and prox_tv importable. hbip runs at its default tolerance, and
its duality gap certifies the reference. The peers run at theirs, and their distance from that
reference stands beside their time. Reading files and CVXPY's modelling are left out.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cvxpy
import numpy as np
import prox_tv
from measure import print_heading, print_row, run
from scipy import io, sparse, spatial

NOISE = 0.3
SEED = 1


@dataclass(frozen=True)
class Problem:
    """Minimise |y - A u|^2 / 2 + weight |D u|_1. No matrix is the identity."""

    data: np.ndarray
    analysis: Any
    weight: float
    matrix: Any = None
    prox: Callable[[], np.ndarray] | None = None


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


def fused(size: int, rng: np.random.Generator) -> Problem:
    y, weight, sparsity = noisy(steps(size, rng), rng), 5.0, 0.01

    def prox() -> np.ndarray:
        level = prox_tv.tv1_1d(y, weight)
        return np.asarray(np.sign(level) * np.maximum(np.abs(level) - weight * sparsity, 0))

    analysis = sparse.vstack([sparsity * sparse.eye(size), differences(size)])
    return Problem(y, analysis, weight, prox=prox)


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
    return Problem(y, analysis, weight, prox=lambda: prox_tv.tv1_2d(y.reshape(side, -1), weight))


def fused_regression(size: int, rng: np.random.Generator) -> Problem:
    """A dense A of 200 rows."""
    matrix = rng.normal(size=(200, size)).round(4)
    analysis = sparse.vstack([0.01 * sparse.eye(size), differences(size)])
    return Problem(noisy(matrix @ steps(size, rng), rng), analysis, 30.0, matrix)


def tv_deblurring(size: int, rng: np.random.Generator) -> Problem:
    """A sparse A that blurs over 3 x 3 pixels."""
    side = round(size**0.5)
    image, analysis = picture(side, rng)
    blur = sparse.diags([0.2, 0.6, 0.2], [-1, 0, 1], (side, side))
    matrix = sparse.kron(blur, blur, "csc")
    return Problem(noisy(matrix @ image, rng), analysis, 0.2, matrix)


PROBLEMS = {make.__name__: make for make in (fused, graph, tv, fused_regression, tv_deblurring)}


def hbip(problem: Problem, folder: Path) -> tuple[np.ndarray, float, float]:
    """u, the least seconds of three runs, and the peak megabytes."""
    io.mmwrite(folder / "y.mtx", problem.data[:, None])
    io.mmwrite(folder / "D.mtx", problem.analysis)
    model: list[object] = ["--analysis", folder / "D.mtx", "--scale", "none", "--eta", 0]
    if problem.matrix is not None:
        io.mmwrite(folder / "A.mtx", problem.matrix)
        model += ["--matrix", folder / "A.mtx"]
    model += ["--lambda", repr(problem.weight / len(problem.data))]
    files = ("--report", folder / "report.json", folder / "y.mtx", folder / "u.mtx")
    reports = []
    for _ in range(3):
        cost = run("hbip-solve", *model, *files)
        reports.append(json.loads((folder / "report.json").read_text()))
    if not reports[0]["gap"] <= 1e-10 * reports[0]["objective"]:
        raise RuntimeError("the reference is not the minimiser")
    seconds = min(report["seconds"] for report in reports)
    return io.mmread(folder / "u.mtx").ravel(), seconds, cost.megabytes


def clarabel(problem: Problem) -> tuple[np.ndarray, float]:
    u = cvxpy.Variable(problem.analysis.shape[1])
    misfit = problem.data - (u if problem.matrix is None else problem.matrix @ u)
    cost = cvxpy.sum_squares(misfit) / 2 + problem.weight * cvxpy.norm1(problem.analysis @ u)
    model = cvxpy.Problem(cvxpy.Minimize(cost))
    model.solve(cvxpy.CLARABEL)
    return u.value, model.solver_stats.solve_time


def timed(solver: Callable[[], np.ndarray]) -> tuple[np.ndarray, float]:
    began = time.perf_counter()
    return solver().ravel(), time.perf_counter() - began


def compare(name: str, size: int, folder: Path) -> None:
    problem = PROBLEMS[name](size, np.random.default_rng(SEED))
    reference, ours, megabytes = hbip(problem, folder)

    def cell(u: np.ndarray, seconds: float) -> str:
        return f"{seconds:.3g} s ({np.linalg.norm(u - reference) / np.linalg.norm(reference):.0e})"

    conic = clarabel(problem)
    prox = cell(*timed(problem.prox)) if problem.prox else ""
    own = f"{ours:.3g} s, {megabytes:.0f} MB"
    print_row(
        name.replace("_", " "), len(reference), own, cell(*conic), f"{conic[1] / ours:.0f}", prox
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", nargs="+", choices=PROBLEMS, default=["fused", "graph", "tv"])
    parser.add_argument("--sizes", nargs="+", type=int, default=[10000, 100000])
    arguments = parser.parse_args()
    print_heading("Problem", "Unknowns", "hbip", "Clarabel (error)", "Lead", "prox_tv (error)")
    for name in arguments.problems:
        for size in arguments.sizes:
            with tempfile.TemporaryDirectory() as folder:
                compare(name, size, Path(folder))


if __name__ == "__main__":
    main()
