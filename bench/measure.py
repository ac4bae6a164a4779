"""Time processes and calls, and score images."""

import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

Result = TypeVar("Result")
TIMEOUT_STATUS = 124


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Trial(Cost):
    decibels: float


def timed(call: Callable[[], Result]) -> tuple[Result, float]:
    began = time.perf_counter()
    return call(), time.perf_counter() - began


def run(*command: object, limit: float | None = None) -> Cost:
    """The wall time and peak memory of a process, which must succeed within `limit` seconds."""
    words = [str(word) for word in command]
    # A child's peak counts its parent's size, so the small `time` stands in between.
    watched = ["time", "--format", "%M", *(["timeout", str(limit)] if limit else []), *words]
    done, seconds = timed(lambda: subprocess.run(watched, capture_output=True, text=True))
    if limit and done.returncode == TIMEOUT_STATUS:
        raise TimeoutError(f"{' '.join(words)} took over {limit} s")
    if done.returncode:
        raise RuntimeError(f"{' '.join(words)} failed: {done.stderr}")
    return Cost(seconds, int(done.stderr.split()[-1]) / 1024)


def output_of(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()


def flags(**options: object) -> list[object]:
    """The keyword z_step becomes --z-step, and lam becomes --lambda."""
    names = ("--lambda" if key == "lam" else "--" + key.replace("_", "-") for key in options)
    return [word for pair in zip(names, options.values(), strict=True) for word in pair]


def hbip_filter(op: str, source: Path, output: Path, **options: object) -> Cost:
    return run("hbip-filter", *flags(op=op, **options), source, output)


def decibels(mean_squared_error: float, truth: np.ndarray) -> float:
    return float(10 * np.log10(float(truth.max()) ** 2 / mean_squared_error))


def psnr(image: np.ndarray, truth: np.ndarray) -> float:
    return decibels(float(np.mean((image - truth) ** 2, dtype=np.float64)), truth)


def relative_error(values: np.ndarray, reference: np.ndarray) -> float:
    return float(np.linalg.norm(values - reference) / np.linalg.norm(reference))
