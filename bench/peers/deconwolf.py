"""deconwolf, with float output and no offset of its own. It is timed as a whole process."""

import re
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import tifffile
from measure import Cost, flags, output_of, psnr, run
from stacks import Stack

from peers.iterative import MOST_ITERATIONS, Peer, Record, running

USUAL_ITERATIONS = 50


def command(stack: Stack, threads: int, iterations: int, output: Path) -> list[object]:
    options = flags(offset=0, verbose=0, threads=threads, iter=iterations, out=output)
    return ["dw", "--float", "--overwrite", *options, stack.light, stack.psf]


def deconvolve(stack: Stack, threads: int, iterations: int) -> Cost:
    return run(*command(stack, threads, iterations, stack.output))


def usual_run(stack: Stack, threads: int) -> Cost:
    """With its FFTW plans cached."""
    deconvolve(stack, threads, 1)
    return deconvolve(stack, threads, USUAL_ITERATIONS)


def search(stack: Stack, threads: int, record: Record) -> None:
    """Dump k is the result of --iter k + 1. It is whole once the next one has begun."""
    with tempfile.TemporaryDirectory(dir=stack.folder) as name:
        dumps = [Path(name, f"itd{k:05}.tif") for k in range(MOST_ITERATIONS + 1)]
        words = command(stack, threads, MOST_ITERATIONS, Path(name, "last.tif"))
        with running(*words, "--iterdump", "--noplan") as process:
            for dump, following in pairwise(dumps):
                while process.poll() is None and not following.exists():
                    time.sleep(0.005)
                record(psnr(tifffile.imread(dump), stack.truth))
                dump.unlink()


def version() -> str:
    return str(re.findall(r"\d+\.\d+\.\d+", output_of("dw", "--version"))[0])


DECONWOLF = Peer("deconwolf", version, deconvolve, search)
