"""Write simulated fluorescence stacks with known truth, for scoring deconvolution.

Each case is a folder with data.tif (camera counts), psf.tif, truth.tif (counts above the
camera offset) and case.json. The specimen extends past the field of view, as real ones do.

usage: simulate.py FOLDER [--seed N] [--scale K] [--only NAME ...]
"""

import argparse
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import tifffile
from scipy import ndimage, signal, special

Shape = tuple[int, int, int]
Rng = np.random.Generator


@dataclass(frozen=True)
class Optics:
    modality: str
    na: float
    immersion_index: float
    wavelength_um: float
    pixel_um: float
    z_step_um: float


@dataclass(frozen=True)
class Camera:
    peak_photons: float
    gain: float
    offset: float
    read_noise: float


def scalar_psf(optics: Optics, shape: Shape) -> np.ndarray:
    """Scalar Debye PSF, centred on shape // 2. Confocal: its square (closed pinhole)."""
    z, y, x = (np.arange(n) - n // 2 for n in shape)
    k = 2 * np.pi / optics.wavelength_um
    rho = (np.arange(400) + 0.5) / 400
    radius = np.hypot(y[:, None], x[None, :]) * optics.pixel_um
    samples = np.linspace(0, radius.max(), 1500)
    axial = np.sqrt(optics.immersion_index**2 - (optics.na * rho) ** 2)
    defocus = np.exp(1j * k * np.outer(z * optics.z_step_um, axial))
    profiles = np.abs((defocus * rho) @ special.j0(k * optics.na * np.outer(rho, samples))) ** 2
    psf = np.stack([np.interp(radius, samples, profile) for profile in profiles])
    psf = psf**2 if optics.modality == "confocal" else psf
    return np.asarray(psf / psf.sum())


def texture(rng: Rng, shape: Shape, size: float) -> np.ndarray:
    field = ndimage.gaussian_filter(rng.standard_normal(shape), (size / 2, size, size))
    return np.asarray(field / field.std())


def splat(shape: Shape, points: np.ndarray, weights: np.ndarray, width: float) -> np.ndarray:
    volume, _ = np.histogramdd(points, shape, [(0, n) for n in shape], weights=weights)
    return np.asarray(ndimage.gaussian_filter(volume, (width * 0.7, width, width)))


def filaments(rng: Rng, shape: Shape) -> np.ndarray:
    count = shape[1] * shape[2] // 500
    flatten = np.array([0.15 * (shape[0] > 1), 1, 1])
    turns = np.cumsum(0.02 * rng.standard_normal((count, 600, 3)), axis=1)
    heading = (rng.standard_normal((count, 1, 3)) + turns) * flatten
    heading /= np.linalg.norm(heading, axis=2, keepdims=True)
    start = rng.uniform((0.35, 0, 0), (0.65, 1, 1), (count, 1, 3)) * shape
    points = (start + np.cumsum(0.25 * heading, axis=1)).reshape(-1, 3)
    volume = splat(shape, points, np.repeat(rng.uniform(0.3, 1, count), 600), 0.9)
    return np.asarray(volume + 0.01 * volume.max() * np.exp(0.5 * texture(rng, shape, 12)))


def spots(rng: Rng, shape: Shape) -> np.ndarray:
    count = shape[1] * shape[2] // 120
    points = rng.uniform((0.25, 0, 0), (0.75, 1, 1), (count, 3)) * shape
    return splat(shape, points, rng.lognormal(0, 0.5, count), 0.8)


def cell_radius(rng: Rng, shape: Shape) -> np.ndarray:
    """Distance to the nearest of some cell centres, 1 on the cells' wavy outlines."""
    z, y, x = np.ogrid[: shape[0], : shape[1], : shape[2]]
    radius = np.full(shape, np.inf)
    for cy in range(10, shape[1], 56):
        for cx in range(10, shape[2], 56):
            dz, dy, dx = rng.uniform(-1, 1, 3) * (0.08 * (shape[0] - 1), 8, 8)
            a, b = rng.uniform(16, 26, 2)
            depth = (z - shape[0] // 2 - dz) / 11
            here = np.sqrt(depth**2 + ((y - cy - dy) / a) ** 2 + ((x - cx - dx) / b) ** 2)
            radius = np.minimum(radius, here)
    return np.asarray(radius + 0.05 * texture(rng, shape, 6))


def nuclei(rng: Rng, shape: Shape) -> np.ndarray:
    inside = special.expit((1 - cell_radius(rng, shape)) * 40)
    foci = spots(rng, shape)
    return np.asarray(inside * (np.exp(0.35 * texture(rng, shape, 2)) + 6 * foci / foci.max()))


def membranes(rng: Rng, shape: Shape) -> np.ndarray:
    radius = cell_radius(rng, shape)
    shell = np.exp(-0.5 * ((radius - 1) / 0.05) ** 2) * np.exp(0.3 * texture(rng, shape, 5))
    return np.asarray(shell + 0.08 * special.expit((1 - radius) * 40) + 0.01)


WIDEFIELD = Optics("widefield", 1.4, 1.515, 0.52, 0.08, 0.2)
CONFOCAL = Optics("confocal", 1.2, 1.33, 0.52, 0.06, 0.15)
BRIGHT = Camera(peak_photons=1000, gain=2.2, offset=100, read_noise=3)
DIM = Camera(peak_photons=60, gain=2.2, offset=100, read_noise=3)
COUNTING = Camera(peak_photons=25, gain=1, offset=0, read_noise=0)
VOLUME, PLANE = (40, 128, 128), (1, 384, 384)
Specimen = Callable[[Rng, Shape], np.ndarray]
Case = tuple[Specimen, Shape, Optics, Camera]
CASES: dict[str, Case] = {
    "filaments-widefield": (filaments, VOLUME, WIDEFIELD, BRIGHT),
    "nuclei-widefield": (nuclei, VOLUME, WIDEFIELD, BRIGHT),
    "spots-widefield-dim": (spots, VOLUME, WIDEFIELD, DIM),
    "membranes-widefield-dim": (membranes, VOLUME, WIDEFIELD, DIM),
    "membranes-confocal": (membranes, VOLUME, CONFOCAL, COUNTING),
    "nuclei-confocal": (nuclei, VOLUME, CONFOCAL, COUNTING),
    "filaments-2d": (filaments, PLANE, WIDEFIELD, DIM),
    "nuclei-2d": (nuclei, PLANE, WIDEFIELD, BRIGHT),
}


def simulate(case: Case, rng: Rng, psf_width: float = 1) -> dict[str, np.ndarray]:
    """The camera's counts, the PSF and the truth, under the keys data, psf and truth.

    The PSF that is handed out is `psf_width` times as wide as the one that made the blur.
    """
    specimen, (nz, ny, nx), optics, camera = case
    reach = 32 if optics.modality == "widefield" else 10
    mz = 0 if nz == 1 else min(reach, 16)
    psf = scalar_psf(optics, (2 * mz + 1, 2 * reach + 1, 2 * reach + 1))
    scene = specimen(rng, (nz + 2 * mz, ny + 2 * reach, nx + 2 * reach))
    blurred = signal.fftconvolve(scene, psf, "valid").clip(0)
    exposure = camera.peak_photons / np.percentile(blurred, 99.9)
    counts = camera.gain * rng.poisson(exposure * blurred) + camera.offset
    counts = counts + camera.read_noise * rng.standard_normal(blurred.shape)
    truth = camera.gain * exposure * scene[mz : mz + nz, reach:-reach, reach:-reach]
    assumed = replace(optics, wavelength_um=psf_width * optics.wavelength_um)
    return {
        "data": counts.round().clip(0, 65535).astype(np.uint16),
        "psf": scalar_psf(assumed, psf.shape).astype(np.float32),
        "truth": truth.astype(np.float32),
    }


def write_stack(path: Path, image: np.ndarray, optics: Optics) -> None:
    tifffile.imwrite(
        path,
        image,
        imagej=True,
        resolution=(1 / optics.pixel_um,) * 2,
        metadata={"axes": "ZYX", "spacing": optics.z_step_um, "unit": "um"},
    )


def write_simulation(folder: Path, case: Case, rng: Rng, psf_width: float = 1) -> None:
    _, _, optics, camera = case
    folder.mkdir(parents=True, exist_ok=True)
    for stem, image in simulate(case, rng, psf_width).items():
        write_stack(folder / f"{stem}.tif", image, optics)
    (folder / "case.json").write_text(json.dumps(asdict(optics) | asdict(camera), indent=1))


def write_case(folder: Path, name: str, seed: int, scale: float) -> None:
    specimen, (nz, ny, nx), optics, camera = CASES[name]
    rng = np.random.default_rng([seed, list(CASES).index(name)])
    shape = (nz, round(ny * scale), round(nx * scale))
    write_simulation(folder, (specimen, shape, optics, camera), rng)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--scale", type=int, default=1, help="multiplies width and height")
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES))
    args = parser.parse_args()
    for case in args.only:
        write_case(args.folder / case, case, args.seed, args.scale)
