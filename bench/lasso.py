"""Time the LASSO and the group LASSO beside celer and skglm, and print a table.

Needs hbip-solve on PATH, and celer and skglm importable. Each solver gets the loosest of its
tolerances that brings u within 1e-6 of the minimiser, and the best of several runs. Reading files
and numba's compilation are left out.
"""

import argparse
import json
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import celer
import numpy as np
import skglm
from measure import print_heading, print_row, run
from scipy import io, signal, sparse

ACCURACY = 1e-6
TOLERANCES = [10.0**-digits for digits in range(4, 15)]
SEED = 1


@dataclass(frozen=True)
class Problem:
    matrix: Any
    data: np.ndarray
    group_size: int

    def group_norms(self, vector: np.ndarray) -> np.ndarray:
        return np.asarray(np.linalg.norm(vector.reshape(-1, self.group_size), axis=1))

    def largest_lambda(self) -> float:
        return float(self.group_norms(self.matrix.T @ self.data).max() / len(self.data))


Solver = Callable[[float, float], tuple[np.ndarray, float]]
"""From lambda and a tolerance to u and seconds."""


def observe(matrix: Any, group_size: int, active: int, rng: np.random.Generator) -> Problem:
    """Data from a few active groups, at a signal-to-noise ratio of 3."""
    truth = np.zeros((matrix.shape[1] // group_size, group_size))
    truth[rng.choice(len(truth), active, replace=False)] = rng.normal(size=(active, group_size))
    clean = matrix @ truth.ravel()
    return Problem(matrix, clean + rng.normal(0, clean.std() / 3, len(clean)), group_size)


def dense(group_size: int, active: int) -> Problem:
    """1000 x 20000, where neighbouring columns have correlation 0.6."""
    rng = np.random.default_rng(SEED)
    matrix = signal.lfilter([0.8], [1, -0.6], rng.normal(size=(20000, 1000)), axis=0)
    return observe(np.asfortranarray(matrix.T.round(4)), group_size, active, rng)


def scattered() -> Problem:
    """10000 x 100000, with two million entries."""
    rng = np.random.default_rng(SEED)
    matrix = sparse.random(10000, 100000, 0.002, "csc", random_state=rng)
    matrix.data = rng.normal(size=matrix.nnz).round(4)
    return observe(matrix, 1, 500, rng)


PROBLEMS: dict[str, Callable[[], Problem]] = {
    "dense": partial(dense, 1, 100),
    "sparse": scattered,
    "group": partial(dense, 10, 20),
}


def peer(package: Any, problem: Problem, lam: float, tolerance: float) -> tuple[np.ndarray, float]:
    settings = {"alpha": lam, "tol": tolerance, "fit_intercept": False, "max_iter": 1000}
    grouped = problem.group_size > 1
    model = (
        package.GroupLasso(problem.group_size, **settings) if grouped else package.Lasso(**settings)
    )
    began = time.perf_counter()
    model.fit(problem.matrix, problem.data)
    return model.coef_, time.perf_counter() - began


def write(folder: Path, problem: Problem) -> None:
    io.mmwrite(folder / "A.mtx", problem.matrix)
    io.mmwrite(folder / "y.mtx", problem.data[:, None])
    labels = np.arange(problem.matrix.shape[1]) // problem.group_size
    np.savetxt(folder / "groups.txt", labels, fmt="%d")


def hbip(folder: Path, lam: float, tolerance: float) -> tuple[np.ndarray, float]:
    model = ("--matrix", folder / "A.mtx", "--groups", folder / "groups.txt", "--scale", "none")
    values = ("--lambda", repr(lam), "--eta", 0, "--tolerance", tolerance)
    files = ("--report", folder / "report.json", folder / "y.mtx", folder / "u.mtx")
    run("hbip-solve", *model, *values, *files)
    seconds = json.loads((folder / "report.json").read_text())["seconds"]
    return io.mmread(folder / "u.mtx").ravel(), seconds


def check_optimality(problem: Problem, lam: float, u: np.ndarray) -> None:
    """The reference is accepted on its optimality conditions, whoever computed it."""
    pull = problem.matrix.T @ (problem.data - problem.matrix @ u) / (len(problem.data) * lam)
    norms = np.repeat(problem.group_norms(u), problem.group_size)
    active = norms > 0
    imbalance = np.abs(pull[active] - u[active] / norms[active]).max()
    if max(imbalance, problem.group_norms(pull).max() - 1) > 1e-9:
        raise RuntimeError("the reference is not the minimiser")


def seconds_to_reach(solver: Solver, lam: float, reference: np.ndarray, repeats: int) -> float:
    for tolerance in TOLERANCES:
        u, seconds = solver(lam, tolerance)
        if np.linalg.norm(u - reference) <= ACCURACY * np.linalg.norm(reference):
            return min([seconds, *(solver(lam, tolerance)[1] for _ in range(repeats))])
    return float("inf")


def compare(name: str, divisors: list[float], repeats: int, folder: Path) -> None:
    problem = PROBLEMS[name]()
    write(folder, problem)
    solvers: list[Solver] = [partial(hbip, folder)]
    solvers += [partial(peer, package, problem) for package in (celer, skglm)]
    for divisor in divisors:
        lam = problem.largest_lambda() / divisor
        reference = hbip(folder, lam, 1e-13)[0]
        check_optimality(problem, lam, reference)
        ours, *theirs = times = [seconds_to_reach(s, lam, reference, repeats) for s in solvers]
        cells = [f"{seconds:.3f} s" for seconds in times]
        lead = f"{min(theirs) / ours:.1f}"
        print_row(name, f"1/{divisor:g}", np.count_nonzero(reference), *cells, lead)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", nargs="+", choices=PROBLEMS, default=list(PROBLEMS))
    parser.add_argument("--divisors", nargs="+", type=float, default=[5, 20, 100])
    parser.add_argument("--repeats", type=int, default=2)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print_heading("Problem", "λ / largest λ", "Nonzeros", "hbip", "celer", "skglm", "Lead")
    for name in arguments.problems:
        with tempfile.TemporaryDirectory() as folder:
            compare(name, arguments.divisors, arguments.repeats, Path(folder))


if __name__ == "__main__":
    main()
