"""Compare hbip's PSF models with those of psfmodels. hbip-filter must be on PATH.

usage: psf_models.py
"""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psfmodels
import tifffile
from measure import print_heading, print_row
from scipy import signal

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
    options = [f"--{name.replace('_', '-')}={value}" for name, value in vars(case).items()]
    options += ["--lambda=1", "--eta=1", "--iterations=1", f"--save-psf={folder / 'psf.tif'}"]
    files = [str(folder / "in.tif"), str(folder / "out.tif")]
    subprocess.run(
        ["hbip-filter", "--op=deconv", *options, *files], check=True, capture_output=True
    )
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


def difference(ours: np.ndarray, theirs: np.ndarray) -> str:
    """In the 2-norm, with both scaled to a norm of 1."""
    return f"{np.linalg.norm(ours / np.linalg.norm(ours) - theirs / np.linalg.norm(theirs)):.1%}"


def main() -> None:
    print_heading("Modality", "NA", "Immersion, sample, depth", "From scalar", "From vectorial")
    with tempfile.TemporaryDirectory() as folder:
        for case in CASES:
            ours = from_hbip(case, Path(folder))
            media = f"{case.immersion_index}, {case.sample_index}, {case.depth} µm"
            deeper = (len(ours) + 10, *ours.shape[1:])
            peers = [
                about_peak(from_peer(case, model, deeper), len(ours))
                for model in ("scalar", "vectorial")
            ]
            print_row(case.modality, case.na, media, *(difference(ours, peer) for peer in peers))


if __name__ == "__main__":
    main()
