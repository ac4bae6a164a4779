"""hbip's PSF models beside those of psfmodels."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psfmodels
import tifffile
from measure import hbip_filter, relative_error
from scipy import signal
from workspace import Workspace
from writing import Row, paragraph, release, section, table

PROGRAMS = ()
PLANES, PIXELS = 25, 41


@dataclass(frozen=True)
class Case:
    modality: str
    na: float
    immersion_index: float
    sample_index: float
    depth: float
    pixel_size: float
    z_step: float
    wavelength: float = 520
    excitation: float = 488
    pinhole: float = 1
    sheet_thickness: float = 2


CASES = [
    Case("widefield", 0.75, 1.0, 1.0, 0, 0.06, 0.25),
    Case("widefield", 1.4, 1.515, 1.515, 0, 0.03, 0.1),
    Case("widefield", 1.2, 1.33, 1.45, 30, 0.04, 0.15),
    Case("widefield", 1.3, 1.515, 1.38, 15, 0.04, 0.15),
    Case("confocal", 1.2, 1.33, 1.33, 0, 0.03, 0.1),
    Case("confocal", 1.3, 1.515, 1.38, 15, 0.03, 0.1, pinhole=2),
    Case("two-photon", 1.0, 1.33, 1.38, 100, 0.06, 0.25, excitation=920),
    Case("light-sheet", 0.8, 1.33, 1.33, 0, 0.06, 0.2),
]


def from_hbip(case: Case, folder: Path) -> np.ndarray:
    image = np.random.default_rng(0).poisson(
        50, (PLANES // 2 + 1, PIXELS // 2 + 1, PIXELS // 2 + 1)
    )
    tifffile.imwrite(folder / "in.tif", image.astype(np.uint16))
    options = vars(case) | {"lam": 1, "eta": 1, "iterations": 1, "save_psf": folder / "psf.tif"}
    hbip_filter("deconv", folder / "in.tif", folder / "out.tif", **options)
    return np.asarray(tifffile.imread(folder / "psf.tif"))


def intensity(case: Case, model: str, wavelength: float, z: np.ndarray, size: int) -> np.ndarray:
    """psfmodels's widefield PSF, with the objective focused z past the coverslip."""
    indices = {"ni": case.immersion_index, "ni0": case.immersion_index, "ns": case.sample_index}
    return np.asarray(
        psfmodels.make_psf(
            z,
            size,
            dxy=case.pixel_size,
            pz=case.depth,
            NA=case.na,
            wvl=wavelength / 1000,
            model=model,
            normalize=False,
            **indices,
        )
    )


def from_peer(case: Case, model: str, shape: tuple[int, ...]) -> np.ndarray:
    """Centred on the plane where a widefield image of the point is brightest."""
    leading = case.excitation if case.modality == "two-photon" else case.wavelength
    focus = case.depth
    for reach in (case.depth / 2, case.depth / 200):
        trials = focus + np.linspace(-reach, reach, 201)
        focus = trials[intensity(case, model, leading, trials, 3)[:, 1, 1].argmax()]
    z = (np.arange(shape[0]) - shape[0] // 2) * case.z_step
    if case.modality == "confocal":
        radius = 0.61 * case.pinhole * case.wavelength / 1000 / case.na / case.pixel_size
        margin = int(radius) + 1
        distance = np.hypot(*(np.indices((2 * margin + 1,) * 2) - margin))
        pinhole = np.clip(radius - distance + 0.5, 0, 1)[None]
        emitted = intensity(case, model, leading, focus + z, shape[1] + 2 * margin)
        lit = intensity(case, model, case.excitation, focus + z, shape[1])
        return np.asarray(lit * signal.fftconvolve(emitted, pinhole, "valid"))
    psf = intensity(case, model, leading, focus + z, shape[1])
    if case.modality == "light-sheet":
        return np.asarray(psf * 0.5 ** (2 * z[:, None, None] / case.sheet_thickness) ** 2)
    return psf**2 if case.modality == "two-photon" else psf


def about_peak(psf: np.ndarray, planes: int) -> np.ndarray:
    """A pinhole moves the brightest plane, and hbip centres on that."""
    peak = int(psf[:, psf.shape[1] // 2, psf.shape[2] // 2].argmax())
    return psf[peak - planes // 2 : peak + planes // 2 + 1]


def comparison(case: Case, folder: Path) -> Row:
    ours = from_hbip(case, folder)
    cells = [
        case.modality,
        case.na,
        f"{case.immersion_index}, {case.sample_index}, {case.depth} µm",
    ]
    for model in ("scalar", "vectorial"):
        theirs = about_peak(from_peer(case, model, (len(ours) + 10, *ours.shape[1:])), len(ours))
        error = relative_error(ours / np.linalg.norm(ours), theirs / np.linalg.norm(theirs))
        cells.append(f"{error:.1%}")
    return cells


def markdown(work: Workspace) -> str:
    return section(
        "PSF models",
        paragraph(f"""
            The distance from the PSFs of {release("psfmodels")}, with both scaled to a 2-norm of 1.
            The confocal, two-photon and light-sheet references are composed from its widefield
            PSFs."""),
        table(
            ("Modality", "NA", "Immersion, sample, depth", "From scalar", "From vectorial"),
            [comparison(case, work.subfolder("psf")) for case in CASES],
        ),
    )
