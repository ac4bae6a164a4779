"""Error and time against eta for IAS and Newton (the hbip-solve on PATH), FISTA and ADMM (NumPy).

Every method starts from nothing, and stops at the same duality gap.

usage: eta.py docs/images/eta.png
"""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from regression import fit, observe, spikes, squared_error
from writing import print_heading, print_row

ETAS = (1e-1, 1e-2, 1e-3, 1e-4, 1e-6, 1e-8)
GAP = 1e-9
ROOT2 = np.sqrt(2)


@dataclass(frozen=True)
class Problem:
    matrix: np.ndarray
    y: np.ndarray
    lam: float
    eta: float

    def prox(self, v: np.ndarray, step: float) -> np.ndarray:
        """Of step lambda r, by Newton on (theta - eta)(theta + tau)^2 = v^2 theta / 2."""
        eta, tau, a = self.eta, step * self.lam / ROOT2, np.abs(v) / ROOT2
        e = eta / (1 + np.minimum(1, a / (tau + eta)))
        b = e - tau + a
        theta = np.maximum(b, 0) + 2 * e * tau / (np.abs(b) + np.sqrt(b * b + 4 * e * tau))
        for _ in range(3):
            w = 1 / (theta + tau)
            p = a * w
            q = (theta + tau - a) * w * (1 + p)
            theta -= (theta * q - eta) / (q + 2 * theta * w * p * p)
        return np.asarray(v * theta / (theta + tau))

    def relative_gap(self, u: np.ndarray) -> float:
        """With the penalty shifted to 0 at u = 0, as in hbip-solve."""
        n, eta, residual = len(self.y), self.eta, self.y - self.matrix @ u
        excess = np.sqrt(eta**2 / 4 + u * u / 2) - eta / 2
        penalty = np.sum(2 * excess - eta * np.log1p(excess / eta)) / ROOT2
        primal = residual @ residual / (2 * n) + self.lam * penalty
        p = self.matrix.T @ residual / (n * self.lam)
        shrink = min(1, (1 - eta / (1 + np.abs(u).max()) / 2) / np.abs(p).max())
        w = shrink * residual
        dual = (w @ self.y - w @ w / 2) / n
        dual += self.lam * eta / ROOT2 * np.sum(np.log1p(-((shrink * p) ** 2)))
        return float(1 - dual / primal)


@dataclass(frozen=True)
class Run:
    u: np.ndarray
    iterations: int
    seconds: float


def fista(problem: Problem) -> Iterator[np.ndarray]:
    """With a restart whenever the momentum points uphill."""
    matrix, y = problem.matrix, problem.y
    step = len(y) / np.linalg.eigvalsh(matrix @ matrix.T)[-1]
    u = ahead = np.zeros(matrix.shape[1])
    t = 1.0
    while True:
        new = problem.prox(ahead - step / len(y) * (matrix.T @ (matrix @ ahead - y)), step)
        if (ahead - new) @ (new - u) > 0:
            t = 1.0
        t, last = (1 + np.sqrt(1 + 4 * t * t)) / 2, t
        u, ahead = new, new + (last - 1) / t * (new - u)
        yield u


def admm(problem: Problem, rho: float = 1.0) -> Iterator[np.ndarray]:
    """rho = 1 is the curvature along a normalised column. The n x n system is inverted once."""
    matrix, y = problem.matrix, problem.y
    inverse = np.linalg.inv(matrix @ matrix.T + len(y) * rho * np.eye(len(y)))
    u = dual = np.zeros(matrix.shape[1])
    while True:
        v = u - dual
        x = v + matrix.T @ (inverse @ (y - matrix @ v))
        u = problem.prox(x + dual, 1 / rho)
        dual = dual + x - u
        yield u


def in_numpy(method: Callable[[Problem], Iterator[np.ndarray]], problem: Problem) -> Run:
    """The clock stands while the gap is computed."""
    iterates, seconds = method(problem), 0.0
    for count in range(1, 100_000):
        began = time.perf_counter()
        u = next(iterates)
        seconds += time.perf_counter() - began
        if problem.relative_gap(u) <= GAP:
            return Run(u, count, seconds)
    raise RuntimeError(f"no convergence at eta = {problem.eta}")


def in_hbip(solver: str, problem: Problem) -> Run:
    options = {"lam": problem.lam, "eta": problem.eta, "tolerance": GAP}
    found = fit(problem.y, matrix=problem.matrix, scale="none", solver=solver, **options)
    if found.report["solves"][0]["stop"] != "converged":
        raise RuntimeError(f"{solver} has not converged at eta = {problem.eta}")
    return Run(found.u, found.report["iterations"], found.report["seconds"])


METHODS: dict[str, Callable[[Problem], Run]] = {
    "IAS": partial(in_hbip, "ias"),
    "Newton": partial(in_hbip, "newton"),
    "FISTA (NumPy)": partial(in_numpy, fista),
    "ADMM (NumPy)": partial(in_numpy, admm),
}


def quickest(method: Callable[[Problem], Run], problem: Problem) -> Run:
    """The best of three, where a run is short enough for chance to matter."""
    first = method(problem)
    others = [method(problem) for _ in range(2 if first.seconds < 0.1 else 0)]
    return min([first, *others], key=lambda run: run.seconds)


def compare(label: str, problems: list[Problem], truth: np.ndarray, panels: Sequence[Axes]) -> None:
    error, count, clock = panels
    print_heading(f"{label}: iterations (ms) at η =", *(f"{eta:.0e}" for eta in ETAS))
    for (name, method), marker in zip(METHODS.items(), "osx+", strict=True):
        runs = [quickest(method, problem) for problem in problems]
        print_row(name, *(f"{run.iterations} ({1e3 * run.seconds:.0f})" for run in runs))
        style = {"marker": marker, "fillstyle": "none", "label": name}
        error.semilogx(ETAS, [squared_error(run.u, truth) for run in runs], **style)
        count.loglog(ETAS, [run.iterations for run in runs], **style)
        clock.loglog(ETAS, [1e3 * run.seconds for run in runs], **style)
    for panel, title in zip(panels, ("squared error", "iterations", "milliseconds"), strict=True):
        panel.set(xlabel="η", title=f"{label}: {title}")
        panel.invert_xaxis()
    error.legend()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plot", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    truth = spikes(rng.uniform(1, 3, 10))
    matrix, y = observe(rng, 200, truth)
    figure, rows = pyplot.subplots(2, 3, figsize=(11, 6.4), layout="constrained")
    for (label, constant), panels in zip((("The paper's λ", 4), ("λ/4", 1)), rows, strict=True):
        lam = constant * np.sqrt(np.log(len(truth)) / len(y))
        compare(label, [Problem(matrix, y, lam, eta) for eta in ETAS], truth, panels)
    figure.savefig(args.plot, dpi=80)


if __name__ == "__main__":
    main()
