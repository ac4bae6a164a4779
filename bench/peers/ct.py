"""ASTRA, svmbir and RTK, each called with hbip's geometry."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import astra
import itk
import numpy as np
import svmbir
from measure import timed
from scan_geometry import MAGNIFICATION, Geometry


@contextmanager
def astra_operator(geometry: Geometry, side: int, kind: str) -> Iterator[Any]:
    angles, source = geometry.angles, geometry.source
    if geometry.beam == "fan":
        behind = (MAGNIFICATION - 1) * source
        rays = astra.create_proj_geom("fanflat", MAGNIFICATION, side, angles, source, behind)
    else:
        rays = astra.create_proj_geom("parallel", 1, side, angles)
    projector = astra.create_projector(kind, rays, astra.create_vol_geom(side, side))
    yield astra.OpTomo(projector)
    astra.projector.delete(projector)


def astra_project(geometry: Geometry, image: np.ndarray, kind: str) -> tuple[np.ndarray, float]:
    """The sinogram, and the seconds of a projection and a back projection."""
    with astra_operator(geometry, len(image), kind) as operator:
        sinogram, forward = timed(lambda: operator.FP(image))
        _, back = timed(lambda: operator.BP(sinogram))
    return sinogram, forward + back


def astra_sirt(geometry: Geometry, sinogram: np.ndarray, iterations: int) -> np.ndarray:
    """Of a fan beam, with no negative values, and with the projector that scores best."""
    with astra_operator(geometry, sinogram.shape[1], "strip_fanflat") as operator:
        return np.asarray(operator.reconstruct("SIRT", sinogram, iterations, {"MinConstraint": 0}))


def svmbir_reconstruct(
    geometry: Geometry, data: np.ndarray, threads: int, cache: Path, **options: object
) -> np.ndarray:
    """For transmission. The first call with a geometry leaves its matrix in the cache."""
    options |= {"num_threads": threads, "svmbir_lib_path": str(cache), "verbose": 0}
    angles = -geometry.angles - np.pi / 2
    return np.asarray(svmbir.recon(data, angles, weight_type="transmission", **options))


def centred_image(array: np.ndarray, spacing: float) -> Any:
    image = itk.image_from_array(np.ascontiguousarray(array, np.float32))
    image.SetSpacing([spacing] * 3)
    image.SetOrigin([-spacing * (side - 1) / 2 for side in array.shape[::-1]])
    return image


def rtk_geometry(geometry: Geometry) -> Any:
    """RTK turns about its y axis, and its z axis runs down hbip's rows."""
    orbit = itk.RTK.ThreeDCircularProjectionGeometry.New()
    for angle in np.degrees(geometry.angles):
        orbit.AddProjection(geometry.source, MAGNIFICATION * geometry.source, angle)
    return orbit


def rtk_project(geometry: Geometry, volume: np.ndarray) -> np.ndarray:
    image = itk.Image[itk.F, 3]
    planes, _, side = volume.shape
    projector = itk.RTK.JosephForwardProjectionImageFilter[image, image].New()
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
    itk.MultiThreaderBase.SetGlobalDefaultNumberOfThreads(threads)
    _, planes, side = data.shape
    solver = itk.RTK.RegularizedConjugateGradientConeBeamReconstructionFilter[
        itk.Image[itk.F, 3]
    ].New()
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
