"""A peer whose result first nears the truth and then leaves it, and the search for its best."""

import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import numpy as np
from measure import Cost, Trial
from plots import Line
from stacks import Stack
from workspace import remembered

MOST_ITERATIONS = 1000
Record = Callable[[float], None]


class PastBestError(Exception):
    """Ends a search."""


@dataclass(frozen=True)
class Curve:
    decibels: list[float]  # After 1, 2, ... iterations.

    @property
    def best(self) -> float:
        return max(self.decibels)

    @property
    def iterations(self) -> int:
        return self.decibels.index(self.best) + 1

    def __str__(self) -> str:
        """A plus marks a peer that was still improving at the limit."""
        return f"{self.best:.2f} ({self.iterations}{'+' * (self.iterations == MOST_ITERATIONS)})"

    def extend(self, decibels: float) -> None:
        self.decibels.append(decibels)
        if len(self.decibels) >= min(1.1 * self.iterations + 6, MOST_ITERATIONS):
            raise PastBestError


@dataclass(frozen=True)
class Peer:
    name: str
    version: Callable[[], str]
    # With a number of threads and of iterations. It writes the stack's output.
    run: Callable[[Stack, int, int], Cost]
    # With a number of threads. It records the PSNR after each iteration, until that raises.
    search: Callable[[Stack, int, Record], None]

    def __str__(self) -> str:
        return f"{self.name} {self.version()}"

    def curve(self, stack: Stack, threads: int) -> Curve:
        def searched() -> list[float]:
            curve = Curve([])
            with suppress(PastBestError):
                self.search(stack, threads, curve.extend)
            return curve.decibels

        return Curve(remembered(stack.folder / f"{self.name}-{self.version()}.json", searched))

    def race(self, stack: Stack, threads: int, iterations: int) -> tuple[Trial, Line]:
        """A run, and the whole curve, with times on the line from a run of one iteration."""
        curve = self.curve(stack, threads)
        # The first run leaves plans and files in their caches.
        first = min(self.run(stack, threads, 1).seconds for _ in range(2))
        trial = stack.scored(self.run(stack, threads, iterations))
        if abs(trial.decibels - curve.decibels[iterations - 1]) > 0.02:
            raise RuntimeError(f"{self.name} departs from its curve in {stack.folder}")
        slope = max(trial.seconds - first, 0) / max(iterations - 1, 1)
        seconds = first + slope * np.arange(len(curve.decibels))
        return trial, Line(seconds, curve.decibels, curve.iterations - 1)


@contextmanager
def running(*command: object) -> Iterator["subprocess.Popen[str]"]:
    """A process that is ended with the block."""
    with subprocess.Popen([*map(str, command)], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()
