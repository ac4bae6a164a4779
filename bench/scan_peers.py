"""ASTRA, svmbir and RTK, each called with hbip's geometry.

Lengths are in voxels. The detector is as wide and as tall as the volume, when seen from the source
at the axis. Each peer is imported on first use, so a table needs only its own.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

Result = TypeVar("Result")
MAGNIFICATION = 2


@dataclass(frozen=True)
class Geometry:
    beam: str
    angles: np.ndarray  # Radians.
    source: float = 0


def timed(call: Callable[[], Result]) -> tuple[Result, float]:
    began = time.perf_counter()
    return call(), time.perf_counter() - began


def astra_project(geometry: Geometry, image: np.ndarray, kind: str) -> tuple[np.ndarray, float]:
    """The sinogram, and the seconds of a projection and a back projection."""
    import astra

    n, angles, source = len(image), geometry.angles, geometry.source
    if geometry.beam == "fan":
        behind = (MAGNIFICATION - 1) * source
        rays = astra.create_proj_geom("fanflat", MAGNIFICATION, n, angles, source, behind)
    else:
        rays = astra.create_proj_geom("parallel", 1, n, angles)
    projector = astra.create_projector(kind, rays, astra.create_vol_geom(n, n))
    operator = astra.OpTomo(projector)
    sinogram, forward = timed(lambda: operator.FP(image))
    _, back = timed(lambda: operator.BP(sinogram))
    astra.projector.delete(projector)
    return sinogram, forward + back


def svmbir_reconstruct(
    geometry: Geometry, data: np.ndarray, threads: int, cache: Path
) -> tuple[np.ndarray, float]:
    """With its defaults for transmission. An untimed first call leaves the matrix in the cache."""
    import svmbir

    angles = -geometry.angles - np.pi / 2
    options = {"num_threads": threads, "svmbir_lib_path": str(cache), "verbose": 0}
    svmbir.recon(data[:, :1], angles, weight_type="transmission", max_iterations=1, **options)
    return timed(lambda: svmbir.recon(data, angles, weight_type="transmission", **options))


def centred_image(array: np.ndarray, spacing: float) -> Any:
    import itk

    image = itk.image_from_array(np.ascontiguousarray(array, np.float32))
    image.SetSpacing([spacing] * 3)
    image.SetOrigin([-spacing * (side - 1) / 2 for side in array.shape[::-1]])
    return image


def rtk_geometry(geometry: Geometry) -> Any:
    """RTK turns about its y axis, and its z axis runs down hbip's rows."""
    from itk import RTK

    orbit = RTK.ThreeDCircularProjectionGeometry.New()
    for angle in np.degrees(geometry.angles):
        orbit.AddProjection(geometry.source, MAGNIFICATION * geometry.source, angle)
    return orbit


def rtk_project(geometry: Geometry, volume: np.ndarray) -> np.ndarray:
    import itk
    from itk import RTK

    image = itk.Image[itk.F, 3]
    planes, _, side = volume.shape
    projector = RTK.JosephForwardProjectionImageFilter[image, image].New()
    empty = np.zeros((len(geometry.angles), planes, side))
    projector.SetInput(0, centred_image(empty, MAGNIFICATION))
    projector.SetInput(1, centred_image(volume.swapaxes(0, 1), 1))
    projector.SetGeometry(rtk_geometry(geometry))
    projector.Update()
    return np.array(itk.array_from_image(projector.GetOutput()))


def rtk_reconstruct(
    geometry: Geometry, data: np.ndarray, threads: int, gamma: float, rounds: int
) -> tuple[np.ndarray, float]:
    """Rounds of conjugate gradients, positivity and total variation of strength `gamma`."""
    import itk
    from itk import RTK

    itk.MultiThreaderBase.SetGlobalDefaultNumberOfThreads(threads)
    _, planes, side = data.shape
    solver = RTK.RegularizedConjugateGradientConeBeamReconstructionFilter[itk.Image[itk.F, 3]].New()
    solver.SetInputVolume(centred_image(np.zeros((side, planes, side)), 1))
    solver.SetInputProjectionStack(centred_image(data, MAGNIFICATION))
    solver.SetInputWeights(centred_image(np.exp(-data), MAGNIFICATION))
    solver.SetGeometry(rtk_geometry(geometry))
    solver.SetDisableDisplacedDetectorFilter(True)
    solver.SetMainLoop_iterations(rounds)
    solver.SetCG_iterations(4)
    solver.SetPerformPositivity(True)
    solver.SetPerformTVSpatialDenoising(True)
    solver.SetPerformWaveletsSpatialDenoising(False)
    solver.SetPerformSoftThresholdOnImage(False)
    solver.SetTV_iterations(10)
    solver.SetGammaTV(gamma)
    _, seconds = timed(solver.Update)
    return np.array(itk.array_from_image(solver.GetOutput())).swapaxes(0, 1), seconds
