"""Cases far from those of simulate.py: real images, extremes of light, wrong PSFs and probes."""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import simulate
import skimage.data
import tifffile
from simulate import BRIGHT, PLANE, VOLUME, WIDEFIELD, Rng, Shape, Specimen

PHOTOGRAPHS = ("camera", "brick", "cell")  # These come with scikit-image.
PHOTONS = (5, 50, 500, 10_000)
USUAL_PHOTONS = 500
PSF_ERROR = 0.1
PSF_WIDTHS = {"narrow": 1 - PSF_ERROR, "wide": 1 + PSF_ERROR}
SPOT_LEVELS = np.geomspace(1, 20, 5)
SPOT_PITCH = 20
# From the specimen's edge, of which 32 pixels lie outside the field.
SPOT_MARGIN = 44


@dataclass(frozen=True)
class Recipe:
    specimen: Specimen
    shape: Shape
    photons: float
    psf_width: float = 1

    def write(self, folder: Path, seed: int, scale: float) -> None:
        """Each folder's name gives it its own specimen and noise."""
        rng = np.random.default_rng([seed, zlib.crc32(folder.name.encode())])
        nz, ny, nx = self.shape
        shape = (nz, round(ny * scale), round(nx * scale))
        case = (self.specimen, shape, WIDEFIELD, replace(BRIGHT, peak_photons=self.photons))
        simulate.write_simulation(folder, case, rng, self.psf_width)


def middle_of(read: Callable[[], np.ndarray], _: Rng, shape: Shape) -> np.ndarray:
    """A picture as a specimen. One that is too small is mirrored at its edges."""
    picture = read()
    if picture.ndim != 2:
        raise ValueError(f"a truth must be one grey plane, and this has shape {picture.shape}")
    picture = np.pad(picture.astype(float).clip(0), max(shape), "symmetric")
    top, left = (np.array(picture.shape) - shape[1:]) // 2
    return picture[None, top : top + shape[1], left : left + shape[2]]


def uniform(_: Rng, shape: Shape) -> np.ndarray:
    return np.ones(shape)


def spot_ladder(rng: Rng, shape: Shape) -> np.ndarray:
    """Spots of each level in turn. The background is about a fifth of the faintest one's image."""
    rows, columns = (np.arange(SPOT_MARGIN, n - SPOT_MARGIN, SPOT_PITCH) for n in shape[1:])
    y, x = (axis.ravel() for axis in np.meshgrid(rows, columns))
    z = shape[0] // 2 + rng.integers(-4, 5, len(y)) * (shape[0] > 1)
    levels = np.resize(SPOT_LEVELS, (len(columns), len(rows)))
    levels = np.stack([np.roll(line, 2 * i) for i, line in enumerate(levels)])
    spots = simulate.splat(shape, np.c_[z, y, x] + 0.5, levels.ravel(), 0.8)
    return np.asarray(spots + (0.02 if shape[0] == 1 else 0.0005))


def scored(truths: Iterable[Path]) -> dict[str, Recipe]:
    """The cases to judge by PSNR. Each of `truths` is a sharp TIFF."""
    pictures = {name: getattr(skimage.data, name) for name in PHOTOGRAPHS}
    pictures |= {path.stem: partial(tifffile.imread, path) for path in truths}
    cases = {
        name: Recipe(partial(middle_of, read), PLANE, USUAL_PHOTONS)
        for name, read in pictures.items()
    }
    for name, specimen, shape in (
        ("filaments-2d", simulate.filaments, PLANE),
        ("nuclei-widefield", simulate.nuclei, VOLUME),
    ):
        cases |= {f"{name}-{n}-photons": Recipe(specimen, shape, n) for n in PHOTONS}
    for name, specimen, shape in (
        ("nuclei-2d", simulate.nuclei, PLANE),
        ("filaments-widefield", simulate.filaments, VOLUME),
    ):
        for word, width in PSF_WIDTHS.items():
            cases[f"{name}-{word}-psf"] = Recipe(specimen, shape, USUAL_PHOTONS, width)
    return cases


NOISE = {"noise-2d": Recipe(uniform, PLANE, 50), "noise-widefield": Recipe(uniform, VOLUME, 50)}
LADDERS = {
    "ladder-2d": Recipe(spot_ladder, PLANE, 2000),
    "ladder-widefield": Recipe(spot_ladder, VOLUME, 500),
}
