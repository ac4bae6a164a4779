"""The LASSO and the group LASSO beside celer and skglm."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import celer
import numpy as np
import skglm
from measure import relative_error, timed
from regression import solve_files
from scipy import io, signal, sparse
from workspace import SEED, Workspace, remembered
from writing import above_one, duration, figure, losses, paragraph, release, section, size, table

PROGRAMS = ("hbip-solve",)
PEERS = (celer, skglm)
ACCURACY = 1e-6
TOLERANCES = [10.0**-digits for digits in range(4, 15)]
DENSE, SPARSE = (1000, 20000), (10000, 100000)
GROUP_SIZE = 10


@dataclass(frozen=True)
class Problem:
    matrix: Any
    data: np.ndarray
    group_size: int

    def group_norms(self, vector: np.ndarray) -> np.ndarray:
        return np.asarray(np.linalg.norm(vector.reshape(-1, self.group_size), axis=1))

    def largest_lambda(self) -> float:
        return float(self.group_norms(self.matrix.T @ self.data).max() / len(self.data))


# From a tolerance to u and seconds.
Solver = Callable[[float], tuple[np.ndarray, float]]


def observe(matrix: Any, group_size: int, active: int, rng: np.random.Generator) -> Problem:
    """Data from a few active groups, at a signal-to-noise ratio of 3."""
    truth = np.zeros((matrix.shape[1] // group_size, group_size))
    truth[rng.choice(len(truth), active, replace=False)] = rng.normal(size=(active, group_size))
    clean = matrix @ truth.ravel()
    return Problem(matrix, clean + rng.normal(0, clean.std() / 3, len(clean)), group_size)


def dense(group_size: int, active: int, shrink: int) -> Problem:
    """Neighbouring columns have correlation 0.6."""
    rng = np.random.default_rng(SEED)
    noise = rng.normal(size=(DENSE[1] // shrink, DENSE[0] // shrink))
    matrix = signal.lfilter([0.8], [1, -0.6], noise, axis=0)
    return observe(np.asfortranarray(matrix.T.round(4)), group_size, active // shrink, rng)


def scattered(shrink: int) -> Problem:
    rng = np.random.default_rng(SEED)
    rows, columns = (n // shrink for n in SPARSE)
    matrix = sparse.random(rows, columns, 20 / rows, "csc", random_state=rng)
    matrix.data = rng.normal(size=matrix.nnz).round(4)
    return observe(matrix, 1, 500 // shrink, rng)


# With the divisors of the largest lambda.
PROBLEMS: dict[str, tuple[Callable[[int], Problem], tuple[int, ...]]] = {
    "dense": (partial(dense, 1, 100), (5, 20, 100)),
    "sparse": (scattered, (5, 20, 100)),
    "group": (partial(dense, GROUP_SIZE, 20), (5, 20, 50)),
}


def peer(package: Any, problem: Problem, lam: float, tolerance: float) -> tuple[np.ndarray, float]:
    settings = {"alpha": lam, "tol": tolerance, "fit_intercept": False, "max_iter": 1000}
    grouped = problem.group_size > 1
    model = (
        package.GroupLasso(problem.group_size, **settings) if grouped else package.Lasso(**settings)
    )
    with warnings.catch_warnings(action="ignore"):
        return timed(lambda: model.fit(problem.matrix, problem.data).coef_)


def write(folder: Path, problem: Problem) -> None:
    io.mmwrite(folder / "A.mtx", problem.matrix)
    io.mmwrite(folder / "y.mtx", problem.data[:, None])
    labels = np.arange(problem.matrix.shape[1]) // problem.group_size
    np.savetxt(folder / "groups.txt", labels, fmt="%d")


def hbip(folder: Path, lam: float, tolerance: float) -> tuple[np.ndarray, float]:
    model = {"matrix": folder / "A.mtx", "groups": folder / "groups.txt", "scale": "none"}
    fit, _ = solve_files(folder, **model, lam=lam, eta=0, tolerance=tolerance)
    return fit.u, fit.report["seconds"]


def check_optimality(problem: Problem, lam: float, u: np.ndarray) -> None:
    """The reference is accepted on its optimality conditions, whoever computed it."""
    pull = problem.matrix.T @ (problem.data - problem.matrix @ u) / (len(problem.data) * lam)
    norms = np.repeat(problem.group_norms(u), problem.group_size)
    active = norms > 0
    imbalance = np.abs(pull[active] - u[active] / norms[active]).max()
    if max(imbalance, problem.group_norms(pull).max() - 1) > 1e-9:
        raise RuntimeError("the reference is not the minimiser")


def loosest(solver: Solver, reference: np.ndarray) -> float:
    for tolerance in TOLERANCES:
        if relative_error(solver(tolerance)[0], reference) <= ACCURACY:
            return tolerance
    raise RuntimeError("a solver does not reach the minimiser")


def best_time(solver: Solver, tolerance: float) -> float:
    """Of two runs. numba compiles in the first."""
    return min(solver(tolerance)[1] for _ in range(2))


@dataclass(frozen=True)
class Race:
    name: str
    nonzeros: int
    own: float
    peers: list[float]

    @property
    def lead(self) -> float:
        return min(self.peers) / self.own


def races(work: Workspace, name: str) -> Iterator[Race]:
    make, divisors = PROBLEMS[name]
    problem, folder = make(work.sized(1, 10)), work.subfolder(f"lasso-{name}")
    write(folder, problem)
    for divisor in divisors:
        lam = problem.largest_lambda() / divisor
        own = partial(hbip, folder, lam)
        reference = own(1e-13)[0]
        check_optimality(problem, lam, reference)
        peers = []
        for package in PEERS:
            solver = partial(peer, package, problem, lam)
            kept = folder / f"{release(package.__name__)} at {divisor}.json"
            peers.append(best_time(solver, remembered(kept, partial(loosest, solver, reference))))
        seconds = best_time(own, loosest(own, reference))
        yield Race(f"{name} at 1/{divisor}", int(np.count_nonzero(reference)), seconds, peers)


def markdown(work: Workspace) -> str:
    results = [race for name in PROBLEMS for race in races(work, name)]
    peers = [release(package.__name__) for package in PEERS]
    rows = [
        (r.name, r.nonzeros, *map(duration, (r.own, *r.peers)), figure(r.lead)) for r in results
    ]
    return section(
        "The LASSO and the group LASSO",
        paragraph(f"""
            Each solver gets the loosest tolerance that brings u within {ACCURACY:.0e} of the
            minimiser, and every core. The times leave out reading files and numba's compilation.
            The dense matrix is {size(DENSE)} with correlated neighbours, alone or in groups of
            {GROUP_SIZE}. The sparse one is {size(SPARSE)}, with 20 entries a column."""),
        table(("Problem, λ / largest λ", "Nonzeros", "hbip", *peers, "Times as fast"), rows),
        losses(above_one("Slower than the faster peer", {r.name: 1 / r.lead for r in results})),
    )
