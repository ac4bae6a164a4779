"""Time whole processes, and score images."""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tifffile


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def run(*command: object) -> Cost:
    """The wall time and the peak memory of one process, which must succeed."""
    words = [str(word) for word in command]
    # A child's peak counts its parent's size, so the small `time` stands in between.
    began = time.perf_counter()
    done = subprocess.run(["time", "--format", "%M", *words], capture_output=True, text=True)
    seconds = time.perf_counter() - began
    if done.returncode:
        raise RuntimeError(f"{' '.join(words)} failed: {done.stderr}")
    return Cost(seconds, int(done.stderr.split()[-1]) / 1024)


def psnr(path: Path, truth: np.ndarray) -> float:
    error = np.mean((tifffile.imread(path).astype(np.float64) - truth) ** 2)
    return float(10 * np.log10(float(truth.max()) ** 2 / error))


def usable_cpus() -> int:
    return len(os.sched_getaffinity(0))


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|" + "---|" * len(titles))
