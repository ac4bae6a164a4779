"""The same deconvolution through C, the command line, ITK and Python."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import hbip
import numpy as np
import stacks
import tifffile
from measure import hbip_filter, output_of, timed
from stacks import Stack
from workspace import Workspace
from writing import duration, paragraph, section, size, table

PROGRAMS = ("hbip-host-c", "hbip-host-itk")
SCALES = (1, 3)
REPEATS = 2


def driver(program: str, stack: Stack, threads: int) -> float:
    return float(output_of(program, stack.data, stack.psf, stack.output, threads))


def command_line(stack: Stack, threads: int) -> float:
    return hbip_filter("deconv", stack.data, stack.output, psf=stack.psf, threads=threads).seconds


def calibrated(path: Path) -> hbip.Image:
    with tifffile.TiffFile(path) as file:
        pixels, micrometres = file.pages.first.tags["XResolution"].value
        z_step = (file.imagej_metadata or {}).get("spacing", 0)
        return hbip.Image(file.asarray(), pixel_size=micrometres / pixels, z_step=z_step)


def python(stack: Stack, threads: int) -> float:
    image, psf = calibrated(stack.data), calibrated(stack.psf)
    result, seconds = timed(lambda: hbip.deconvolve(image, psf, threads=threads))
    tifffile.imwrite(stack.output, result)
    return seconds


# Each writes the stack's output, and returns seconds.
HOSTS: dict[str, Callable[[Stack, int], float]] = {
    "C": partial(driver, "hbip-host-c"),
    "Command line": command_line,
    "ITK": partial(driver, "hbip-host-itk"),
    "Python": python,
}


def cells(stack: Stack, threads: int) -> Iterator[str]:
    """Hosts take turns, so that a slow spell of the machine falls on all."""
    seconds, pixels = dict.fromkeys(HOSTS, np.inf), {}
    for host in [*HOSTS] * REPEATS:
        seconds[host] = min(seconds[host], HOSTS[host](stack, threads))
        pixels[host] = stack.result()
    yield size(stack.truth.shape)
    for host, best in seconds.items():
        yield duration(best) + f" ({best / seconds['C'] - 1:+.1%})" * (host != "C")
    yield "yes" if all(np.array_equal(pixels["C"], other) for other in pixels.values()) else "no"


def markdown(work: Workspace) -> str:
    name = stacks.WIDEFIELD[0]
    rows = [[*cells(stacks.simulated(work, name, scale), work.threads)] for scale in SCALES]
    return section(
        "Hosts",
        paragraph(f"""
            The best of {REPEATS} runs on {name}, and how far that is above C. The command line is
            timed as a whole process with its files, and the others around the call."""),
        table(("Stack", *HOSTS, "Same pixels"), rows),
    )
