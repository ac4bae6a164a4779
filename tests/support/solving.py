"""Run hbip-solve on arrays and files, and solve the same problems in NumPy."""

import json
import subprocess
from dataclasses import dataclass

import numpy as np
from scipy import io, optimize, sparse


@dataclass
class Fit:
    u: np.ndarray
    theta: np.ndarray
    path: np.ndarray
    report: dict
    stderr: str


def hbip_solve(folder, *arguments, **keywords):
    command = ["hbip-solve", *map(str, arguments)]
    return subprocess.run(
        command, cwd=folder, capture_output=True, text=True, timeout=600, **keywords
    )


def _argument(folder, name, value):
    if not (isinstance(value, np.ndarray) or sparse.issparse(value)):
        return value
    io.mmwrite(folder / f"{name}.mtx", value if value.ndim == 2 else value[:, None])
    return f"{name}.mtx"


def _attempt(folder, y, options):
    """Arrays are saved in `folder`, True is a flag, and lam is --lambda."""
    words = ["--report", "report.json", "--theta", "theta.mtx", "--path", "path.mtx"]
    for name in (*words[1::2], "u.mtx"):
        (folder / name).unlink(missing_ok=True)
    for name, value in options.items():
        words.append("--lambda" if name == "lam" else "--" + name.replace("_", "-"))
        if value is not True:
            words.append(_argument(folder, name, value))
    return hbip_solve(folder, *words, _argument(folder, "y", y), "u.mtx")


def solve(folder, y, **options):
    done = _attempt(folder, y, options)
    assert done.returncode == 0, done.stderr
    u, theta, path = (io.mmread(folder / f"{name}.mtx") for name in ("u", "theta", "path"))
    report = json.loads((folder / "report.json").read_text())
    return Fit(u.squeeze(), theta.ravel(), path, report, done.stderr)


def refusal(folder, y, **options):
    """Require a clean failure, and return its message."""
    done = _attempt(folder, y, options)
    assert done.returncode > 0, f"status {done.returncode}: {done.stderr}"
    assert done.stderr.splitlines()[-1].startswith("hbip-solve: "), done.stderr
    for name in ("u.mtx", "theta.mtx", "path.mtx", "report.json"):
        assert not (folder / name).exists()
    return done.stderr


def sparse_problem(seed=0, n=60, d=100, spikes=4, noise=0.5):
    """A, y and the truth."""
    rng = np.random.default_rng(seed)
    A, truth = rng.standard_normal((n, d)), np.zeros(d)
    truth[rng.choice(d, spikes, replace=False)] = 3
    return A, A @ truth + noise * rng.standard_normal(n), truth


def exact_lasso(A, y, D, lam):
    """At eta = 0 and for a tall A, through the dual, which is bounded least squares."""
    Q, R = np.linalg.qr(A)
    B, weight = np.linalg.solve(R.T, D.T), len(y) * lam
    p = optimize.lsq_linear(B, Q.T @ y, (-weight, weight), method="bvls", tol=1e-14).x
    return np.linalg.solve(R, Q.T @ y - B @ p)


def alternate(A, y, D, lam, eta, groups=None, steps=2000):
    """u and theta by the alternating scheme. Labels count from 0."""
    groups = np.arange(len(D)) if groups is None else groups
    gram, right = A.T @ A / len(y), A.T @ y / len(y)
    theta = np.ones(groups.max() + 1)
    for _ in range(steps):
        u = np.linalg.solve(gram + lam / np.sqrt(2) * D.T @ (D / theta[groups, None]), right)
        last = theta
        theta = eta / 2 + np.sqrt(eta**2 / 4 + np.bincount(groups, (D @ u) ** 2) / 2)
        if np.allclose(theta, last, rtol=1e-12, atol=0):
            return u, theta
    raise AssertionError("the reference has not converged")


def assert_near(found, expected, tolerance=1e-6):
    assert np.linalg.norm(found - expected) <= tolerance * np.linalg.norm(expected)
