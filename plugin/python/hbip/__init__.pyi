# Generated from the parameter rows: cmake --build build --target options-page
from typing import Any, Literal, TypedDict, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._filter import Result as Result
from ._images import Image as Image
from ._library import Cancelled as Cancelled
from ._options import Option as Option
from ._options import operations as operations
from ._options import options as options
from ._restore import run as run
from ._types import ImageLike, Matrix, OwnKind, Progress, Settings

__version__: str

class _DeconvolveKeywords(TypedDict, total=False):
    save_psf: bool | None
    na: float | Literal["auto"] | None
    wavelength: ArrayLike | Literal["auto"] | None
    immersion_index: float | Literal["auto"] | None
    modality: Literal["widefield", "confocal", "two-photon", "light-sheet", "auto"] | None
    excitation: ArrayLike | Literal["auto"] | None
    pinhole: ArrayLike | Literal["auto"] | None
    sheet_thickness: float | None
    sample_index: float | None
    depth: float | Literal["auto"] | None
    saturation: float | Literal["auto"] | None
    keep_saturated: Literal["no", "yes"] | None
    keep_hot_pixels: Literal["no", "yes"] | None
    mask: ImageLike | None
    pixel_size: float | Literal["auto"] | None
    z_step: float | Literal["auto"] | None
    offset: float | Literal["auto"] | None
    gain: float | Literal["auto"] | None
    read_noise: float | Literal["auto"] | None
    frame: Literal["wavelet", "haar", "tv", "hessian", "identity"] | None
    lam: float | Literal["auto"] | None
    eta: float | Literal["auto"] | None
    levels: int | None
    groups: Literal["voxel", "none", "channels"] | None
    prior_on: Literal["amplitude", "intensity", "auto"] | None
    z_weight: float | Literal["auto"] | None
    steering: float | Literal["auto"] | None
    solver: Literal["lbfgs", "ias", "newton", "auto"] | None
    iterations: int | None
    tolerance: float | Literal["auto"] | None
    theta: bool | None
    memory: int | str | Literal["auto"] | None
    threads: int | Literal["auto"] | None
    axes: str | None
    settings: Settings
    progress: Progress

@overload
def deconvolve(
    image: OwnKind,
    psf: ImageLike | None = ...,
    *,
    full_output: bool = ...,
    **keywords: Unpack[_DeconvolveKeywords],
) -> Any:
    """Remove the blur and the noise of a microscope."""

@overload
def deconvolve(
    image: ImageLike,
    psf: ImageLike | None = ...,
    *,
    full_output: Literal[False] = ...,
    **keywords: Unpack[_DeconvolveKeywords],
) -> NDArray[np.float32]:
    """Remove the blur and the noise of a microscope."""

@overload
def deconvolve(
    image: ImageLike,
    psf: ImageLike | None = ...,
    *,
    full_output: Literal[True],
    **keywords: Unpack[_DeconvolveKeywords],
) -> Result[NDArray[np.float32]]:
    """Remove the blur and the noise of a microscope."""

class _DenoiseKeywords(TypedDict, total=False):
    mask: ImageLike | None
    pixel_size: float | Literal["auto"] | None
    z_step: float | Literal["auto"] | None
    offset: float | Literal["auto"] | None
    gain: float | Literal["auto"] | None
    read_noise: float | Literal["auto"] | None
    frame: Literal["wavelet", "haar", "tv", "hessian", "identity"] | None
    lam: float | Literal["auto"] | None
    eta: float | Literal["auto"] | None
    levels: int | None
    groups: Literal["voxel", "none", "channels"] | None
    prior_on: Literal["amplitude", "intensity", "auto"] | None
    z_weight: float | Literal["auto"] | None
    steering: float | Literal["auto"] | None
    solver: Literal["lbfgs", "ias", "newton", "auto"] | None
    iterations: int | None
    tolerance: float | Literal["auto"] | None
    theta: bool | None
    memory: int | str | Literal["auto"] | None
    threads: int | Literal["auto"] | None
    axes: str | None
    settings: Settings
    progress: Progress

@overload
def denoise(
    image: OwnKind,
    *,
    full_output: bool = ...,
    **keywords: Unpack[_DenoiseKeywords],
) -> Any:
    """Remove the noise, and leave the blur."""

@overload
def denoise(
    image: ImageLike,
    *,
    full_output: Literal[False] = ...,
    **keywords: Unpack[_DenoiseKeywords],
) -> NDArray[np.float32]:
    """Remove the noise, and leave the blur."""

@overload
def denoise(
    image: ImageLike,
    *,
    full_output: Literal[True],
    **keywords: Unpack[_DenoiseKeywords],
) -> Result[NDArray[np.float32]]:
    """Remove the noise, and leave the blur."""

class _InpaintKeywords(TypedDict, total=False):
    pixel_size: float | Literal["auto"] | None
    z_step: float | Literal["auto"] | None
    offset: float | Literal["auto"] | None
    gain: float | Literal["auto"] | None
    read_noise: float | Literal["auto"] | None
    frame: Literal["wavelet", "haar", "tv", "hessian", "identity"] | None
    lam: float | Literal["auto"] | None
    eta: float | Literal["auto"] | None
    levels: int | None
    groups: Literal["voxel", "none", "channels"] | None
    prior_on: Literal["amplitude", "intensity", "auto"] | None
    z_weight: float | Literal["auto"] | None
    steering: float | Literal["auto"] | None
    solver: Literal["lbfgs", "ias", "newton", "auto"] | None
    iterations: int | None
    tolerance: float | Literal["auto"] | None
    theta: bool | None
    memory: int | str | Literal["auto"] | None
    threads: int | Literal["auto"] | None
    axes: str | None
    settings: Settings
    progress: Progress

@overload
def inpaint(
    image: OwnKind,
    mask: ImageLike | None = ...,
    *,
    full_output: bool = ...,
    **keywords: Unpack[_InpaintKeywords],
) -> Any:
    """Fill in missing pixels, and denoise the others."""

@overload
def inpaint(
    image: ImageLike,
    mask: ImageLike | None = ...,
    *,
    full_output: Literal[False] = ...,
    **keywords: Unpack[_InpaintKeywords],
) -> NDArray[np.float32]:
    """Fill in missing pixels, and denoise the others."""

@overload
def inpaint(
    image: ImageLike,
    mask: ImageLike | None = ...,
    *,
    full_output: Literal[True],
    **keywords: Unpack[_InpaintKeywords],
) -> Result[NDArray[np.float32]]:
    """Fill in missing pixels, and denoise the others."""

class _ReconstructKeywords(TypedDict, total=False):
    angle_unit: Literal["degrees", "radians", "auto"] | None
    geometry: Literal["parallel", "fan", "cone"] | None
    center: float | Literal["auto"] | None
    center_row: float | Literal["auto"] | None
    source_axis: float | None
    source_detector: float | None
    detector_pitch: float | None
    input: Literal["integrals", "transmission", "counts", "emission", "auto"] | None
    pages: Literal["projections", "sinograms"] | None
    flat: ImageLike | None
    dark: ImageLike | None
    open_beam: float | Literal["auto"] | None
    rings: Literal["remove", "keep"] | None
    noise: float | Literal["auto"] | None
    noise_growth: float | Literal["auto"] | None
    method: Literal["prior", "fbp"] | None
    size: int | Literal["auto"] | None
    grid: int | Literal["auto"] | None
    slices: int | Literal["auto"] | None
    first_slice: int | Literal["auto"] | None
    sign: Literal["nonnegative", "any", "auto"] | None
    edges: Literal["follow", "ignore"] | None
    frame: Literal["wavelet", "haar", "tv", "hessian", "identity", "auto"] | None
    lam: float | Literal["auto"] | None
    eta: float | Literal["auto"] | None
    levels: int | None
    groups: Literal["voxel", "none"] | None
    prior_on: Literal["amplitude", "intensity", "auto"] | None
    z_weight: float | Literal["auto"] | None
    solver: Literal["lbfgs", "auto"] | None
    iterations: int | None
    tolerance: float | Literal["auto"] | None
    memory: int | str | Literal["auto"] | None
    threads: int | Literal["auto"] | None
    axes: str | None
    settings: Settings
    progress: Progress

@overload
def reconstruct(
    sinogram: OwnKind,
    angles: ArrayLike | None = ...,
    *,
    full_output: bool = ...,
    **keywords: Unpack[_ReconstructKeywords],
) -> Any:
    """Reconstruct slices from the projections of a scan."""

@overload
def reconstruct(
    sinogram: ImageLike,
    angles: ArrayLike | None = ...,
    *,
    full_output: Literal[False] = ...,
    **keywords: Unpack[_ReconstructKeywords],
) -> NDArray[np.float32]:
    """Reconstruct slices from the projections of a scan."""

@overload
def reconstruct(
    sinogram: ImageLike,
    angles: ArrayLike | None = ...,
    *,
    full_output: Literal[True],
    **keywords: Unpack[_ReconstructKeywords],
) -> Result[NDArray[np.float32]]:
    """Reconstruct slices from the projections of a scan."""

class _SolveKeywords(TypedDict, total=False):
    penalty: Literal["lasso", "group", "fused", "tv", "isotropic-tv", "second-differences", "graph", "edge", "haar", "framelet", "analysis", "auto"] | None
    shape: ArrayLike | Literal["auto"] | None
    sparsity: float | None
    levels: int | None
    first_node: int | Literal["auto"] | None
    scale: Literal["none", "sensitivity", "auto"] | None
    nonneg: bool | None
    lam: ArrayLike | Literal["auto"] | None
    eta: ArrayLike | Literal["auto"] | None
    rule: Literal["cv", "noise", "paper", "auto"] | None
    noise: float | Literal["auto"] | None
    folds: int | Literal["auto"] | None
    steps: int | None
    solver: Literal["ias", "newton", "auto"] | None
    tolerance: float | Literal["auto"] | None
    iterations: int | Literal["auto"] | None
    morozov: bool | None
    theory: bool | None
    curvature: float | None
    rsc_tolerance: float | Literal["auto"] | None
    threads: int | Literal["auto"] | None
    analysis: Matrix | None
    groups: ArrayLike | None
    covariance: Matrix | None
    edges: ArrayLike | None
    truth: ArrayLike | None
    path: bool
    progress: Progress

@overload
def solve(
    A: Matrix | None,
    y: ArrayLike,
    *,
    full_output: Literal[False] = ...,
    **keywords: Unpack[_SolveKeywords],
) -> NDArray[np.float64]:
    """Minimise |y - A u|^2 / (2 n) + lam R_eta(D u) in double precision, and return u."""

@overload
def solve(
    A: Matrix | None,
    y: ArrayLike,
    *,
    full_output: Literal[True],
    **keywords: Unpack[_SolveKeywords],
) -> Result[NDArray[np.float64]]:
    """Minimise |y - A u|^2 / (2 n) + lam R_eta(D u) in double precision, and return u."""
