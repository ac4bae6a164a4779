"""Call hbip-solve on arrays, and make the first paper's test problems."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from measure import flags, run
from scipy import io


@dataclass(frozen=True)
class Fit:
    path: np.ndarray  # One solution a column.
    report: dict[str, Any]

    @property
    def u(self) -> np.ndarray:
        return self.path[:, -1]


def fit(y: np.ndarray, **options: object) -> Fit:
    """Arrays become files, True is a flag, and lam is --lambda."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def argument(stem: str, value: object) -> str:
            if not isinstance(value, np.ndarray):
                return str(value)
            io.mmwrite(folder / f"{stem}.mtx", value.reshape(len(value), -1), symmetry="general")
            return f"{stem}.mtx"

        words = ["hbip-solve", "--quiet", "--report", "report.json", "--path", "path.mtx"]
        for key, value in options.items():
            words.append("--lambda" if key == "lam" else "--" + key.replace("_", "-"))
            words += [] if value is True else [argument(key, value)]
        subprocess.run([*words, argument("y", y), "/dev/null"], cwd=folder, check=True)
        return Fit(io.mmread(folder / "path.mtx"), json.loads((folder / "report.json").read_text()))


def solve_files(folder: Path, **options: object) -> tuple[Fit, float]:
    """Solves for the folder's y.mtx, and gives the peak megabytes too."""
    report, output = folder / "report.json", folder / "u.mtx"
    cost = run("hbip-solve", *flags(report=report, **options), folder / "y.mtx", output)
    return Fit(io.mmread(output), json.loads(report.read_text())), cost.megabytes


def observe(rng: np.random.Generator, n: int, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A Gaussian A with columns of norm sqrt n, and y with unit noise."""
    matrix = rng.standard_normal((n, len(truth)))
    matrix *= np.sqrt(n) / np.linalg.norm(matrix, axis=0)
    return matrix, matrix @ truth + rng.standard_normal(n)


def spikes(heights: np.ndarray, d: int = 1000) -> np.ndarray:
    return np.pad(heights, (0, d - len(heights)))


def squared_error(u: np.ndarray, truth: np.ndarray) -> float:
    return float(np.sum((u - truth) ** 2))
