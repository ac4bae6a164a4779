"""Richardson-Lucy in RedLionfish, scikit-image and ITK, in single precision.

Each is timed only while it computes. ITK continues the image past its edges by itself. The other
two would wrap it round or take it for dark, so they get it mirrored by the PSF's reach.
"""

import inspect
from collections.abc import Callable
from functools import partial
from importlib import metadata
from typing import Any
from unittest import mock

import numpy as np
import tifffile
from measure import Cost, decibels, output_of, psnr, timed
from RedLionfishDeconv import RLDeconv3DScipy
from scipy import fft, signal
from skimage.restoration import deconvolution
from stacks import Stack

from peers.iterative import MOST_ITERATIONS, Peer, Record, running

Watch = Callable[[np.ndarray], None]
# From an image, a PSF and a number of iterations. It shows each estimate to the watcher.
Method = Callable[[np.ndarray, np.ndarray, int, Watch], np.ndarray]


def callers_variable(name: str) -> Any:
    """Neither package hands out its estimate, and a restart for every count would take hours."""
    return inspect.stack(0)[2].frame.f_locals[name]


def redlionfish(image: np.ndarray, psf: np.ndarray, iterations: int, watch: Watch) -> np.ndarray:
    """Its CPU method needs two planes or more, and centres only a PSF of even size."""
    volume = np.stack([image, image]) if image.ndim == 2 else image
    kernel = np.pad(np.array(psf, ndmin=3), (1, 0))
    planes = np.s_[0] if image.ndim == 2 else np.s_[:]
    result = RLDeconv3DScipy.doRLDeconvolution(
        volume,
        kernel,
        niter=iterations,
        callbkTickFunc=lambda: watch(callers_variable("xn1")[planes]),
    )
    return np.asarray(result[planes])


def scikit_image(image: np.ndarray, psf: np.ndarray, iterations: int, watch: Watch) -> np.ndarray:
    def convolve(values: np.ndarray, kernel: np.ndarray, mode: str) -> Any:
        if values is callers_variable("im_deconv") and callers_variable("_") > 0:
            watch(values)
        return signal.convolve(values, kernel, mode)

    with mock.patch.object(deconvolution, "convolve", convolve):
        return np.asarray(deconvolution.richardson_lucy(image, psf, iterations, clip=False))


def mirrored(
    method: Method, stack: Stack, threads: int, iterations: int, watch: Watch
) -> tuple[np.ndarray, float]:
    light, psf = tifffile.imread(stack.light), tifffile.imread(stack.psf)
    padded = np.pad(light, [(n // 2, n // 2) for n in psf.shape], "symmetric")
    field = tuple(slice(n // 2, -(n // 2)) for n in psf.shape)
    with fft.set_workers(threads):
        return timed(lambda: method(padded, psf, iterations, lambda u: watch(u[field]))[field])


def run_package(method: Method, stack: Stack, threads: int, iterations: int) -> Cost:
    result, seconds = mirrored(method, stack, threads, iterations, lambda _: None)
    tifffile.imwrite(stack.output, result)
    return Cost(seconds, np.nan)


def search_package(method: Method, stack: Stack, threads: int, record: Record) -> None:
    mirrored(method, stack, threads, MOST_ITERATIONS + 1, lambda u: record(psnr(u, stack.truth)))


def package(name: str, method: Method) -> Peer:
    version = partial(metadata.version, name)
    return Peer(name, version, partial(run_package, method), partial(search_package, method))


def run_itk(stack: Stack, threads: int, iterations: int) -> Cost:
    files = (stack.light, stack.psf, stack.output)
    return Cost(float(output_of("hbip-host-itk", *files, threads, iterations)), np.nan)


def search_itk(stack: Stack, threads: int, record: Record) -> None:
    files = (stack.light, stack.psf, stack.folder / "truth.tif")
    with running("hbip-host-itk", *files, threads, "errors") as process:
        for line in process.stdout or ():
            record(decibels(float(line), stack.truth))
    raise RuntimeError(f"hbip-host-itk failed on {stack.folder}")


PEERS = (
    package("RedLionfish", redlionfish),
    package("scikit-image", scikit_image),
    Peer("ITK", partial(output_of, "hbip-host-itk", "--version"), run_itk, search_itk),
)
