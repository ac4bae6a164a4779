"""Every feature's time and memory: at a small size, at ten times that, and at prime lengths."""

import math
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import hbip
import numpy as np
import simulate
import simulate_scans
import tifffile
from measure import Cost, flags, run
from scan_geometry import orbit, project
from simulate import Shape
from workspace import SEED, Workspace
from writing import duration, figure, paragraph, section, size, table, time_and_memory

PROGRAMS = ("hbip-project",)
LIMIT_SECONDS = 20
SIZES = ("Small", "Large", "Prime")
Shapes = tuple[Shape, Shape, Shape]
STACKS: Shapes = ((12, 96, 96), (30, 192, 192), (29, 197, 193))
PLANES: Shapes = ((1, 96, 96), (1, 288, 320), (1, 293, 311))
SCANS: Shapes = ((4, 72, 72), (10, 144, 144), (11, 139, 139))
FILES: Shapes = ((10, 512, 512), (25, 1024, 1024), (23, 1069, 1063))
TINY: Shapes = ((5, 32, 32), (6, 36, 36), (7, 31, 31))

# Writes an input of a shape into a folder, or finds it there. Gives it with the options it needs.
Input = Callable[[Path, Shape], tuple[Path, dict[str, object]]]


@dataclass(frozen=True)
class Feature:
    name: str
    op: str
    shapes: Shapes
    input: Input
    options: Mapping[str, object] = field(default_factory=dict)


def specimen(folder: Path, shape: Shape) -> tuple[Path, dict[str, object]]:
    if not (folder / "case.json").exists():
        case = (simulate.nuclei, shape, simulate.WIDEFIELD, simulate.BRIGHT)
        simulate.write_simulation(folder, case, np.random.default_rng(SEED))
    return folder / "data.tif", {}


def with_psf(folder: Path, shape: Shape) -> tuple[Path, dict[str, object]]:
    return specimen(folder, shape)[0], {"psf": folder / "psf.tif"}


def with_page(folder: Path, shape: Shape) -> tuple[Path, dict[str, object]]:
    source, options = with_psf(folder, shape)
    return source, options | {"tune": folder / "tuning.html"}


def with_holes(folder: Path, shape: Shape) -> tuple[Path, dict[str, object]]:
    holes = np.random.default_rng(SEED).random(shape[1:]) < 0.2
    tifffile.imwrite(folder / "mask.tif", holes.astype(np.uint8))
    return specimen(folder, shape)[0], {"mask": folder / "mask.tif"}


def scan(beam: str, folder: Path, shape: Shape) -> tuple[Path, dict[str, object]]:
    """As many views as the slices are wide."""
    planes, _, side = shape
    geometry, rng = orbit(beam, side, side), np.random.default_rng(SEED)
    volume = simulate_scans.phantom(rng, side)[None].repeat(planes, 0)
    data, _ = simulate_scans.scanned(rng, project(geometry, volume, 1)[0], volume)
    tifffile.imwrite(folder / "scan.tif", data, photometric="minisblack")
    return folder / "scan.tif", geometry.options(folder)


def noise(shape: Shape) -> np.ndarray:
    return np.random.default_rng(SEED).integers(100, 164, shape, np.uint16)


def stored(
    name: str, form: dict[str, Any], folder: Path, shape: Shape
) -> tuple[Path, dict[str, object]]:
    path = folder / f"{name}.tif"
    if not path.exists():
        tifffile.imwrite(path, noise(shape), metadata={"axes": "ZYX"}, **form)
    return path, {}


def plane_files(folder: Path, shape: Shape) -> tuple[Path, dict[str, object]]:
    (folder / "planes").mkdir(exist_ok=True)
    for z, plane in enumerate(noise(shape)):
        tifffile.imwrite(folder / "planes" / f"z{z:03}.tif", plane)
    return folder / "planes", {}


FORMS: dict[str, dict[str, Any]] = {
    "ImageJ": {"imagej": True},
    "OME BigTIFF": {"ome": True, "bigtiff": True},
    "LZW": {"compression": "lzw"},
    "deflate": {"compression": "zlib"},
    "zstd in tiles": {"compression": "zstd", "tile": (256, 256)},
}


def choices(op: str, name: str) -> list[str]:
    """Those besides the default, from the product's own table, so that none is left out."""
    option = next(option for option in hbip.options(op) if option.name == name)
    return [choice for choice in option.choices if choice != option.default]


def features() -> Iterator[Feature]:
    yield Feature("deconv", "deconv", STACKS, with_psf)
    yield Feature("deconv in 2D", "deconv", PLANES, with_psf)
    for frame in choices("deconv", "frame"):
        yield Feature(f"deconv, frame {frame}", "deconv", STACKS, with_psf, {"frame": frame})
    for modality in choices("deconv", "modality"):
        optics = {"modality": modality, "na": 1.4, "wavelength": 520}
        optics |= {"two-photon": {"excitation": 920}, "light-sheet": {"sheet_thickness": 2}}.get(
            modality, {}
        )
        yield Feature(f"deconv, {modality} model", "deconv", STACKS, specimen, optics)
    yield Feature("deconv, PSF from the image", "deconv", STACKS, specimen)
    yield Feature("denoise", "denoise", STACKS, specimen)
    yield Feature("inpaint a fifth", "inpaint", STACKS, with_holes)
    for solver in choices("deconv", "solver"):
        yield Feature(f"deconv, solver {solver}", "deconv", STACKS, with_psf, {"solver": solver})
    yield Feature("deconv, `--tune`", "deconv", STACKS, with_page)
    for beam in ("parallel", *choices("radon", "geometry")):
        yield Feature(f"radon, {beam}", "radon", SCANS, partial(scan, beam))
    yield Feature("radon, FBP", "radon", SCANS, partial(scan, "parallel"), {"method": "fbp"})
    for name, form in FORMS.items():
        yield Feature(f"copy, {name}", "copy", FILES, partial(stored, name, form))
    yield Feature("copy, a folder of planes", "copy", FILES, plane_files)


def nanoseconds(work: Workspace, feature: Feature, shape: Shape) -> tuple[float, str]:
    """For each voxel, and as a cell. Past the limit, the figure is a lower bound."""
    folder = work.subfolder("breadth-" + "x".join(map(str, shape)))
    source, options = feature.input(folder, shape)
    words = flags(op=feature.op, threads=work.threads, **options, **feature.options)
    per_voxel = 1e9 / math.prod(shape)
    try:
        cost = run("hbip-filter", *words, source, folder / "out.tif", limit=LIMIT_SECONDS)
    except TimeoutError:
        return LIMIT_SECONDS * per_voxel, f"over {figure(LIMIT_SECONDS * per_voxel)}"
    return cost.seconds * per_voxel, f"{figure(cost.seconds * per_voxel)} ({cost.megabytes:.0f})"


def start_up(work: Workspace) -> str:
    def least(*command: object) -> Cost:
        return min((run(*command) for _ in range(5)), key=lambda cost: cost.seconds)

    folder = work.subfolder("breadth-start")
    source, _ = stored("ImageJ", FORMS["ImageJ"], folder, (2, 8, 8))
    copy = least("hbip-filter", "--op", "copy", source, folder / "out.tif")
    python = least(sys.executable, "-c", "import hbip").seconds
    numpy = least(sys.executable, "-c", "import numpy").seconds
    return f"""Start-up: copying a tiny file takes {time_and_memory(copy)}. Python with
        `import hbip` takes {duration(python)}, and with `import numpy` alone
        {duration(numpy)}."""


def worst(what: str, ratios: dict[str, float]) -> str:
    names = sorted(ratios, key=ratios.__getitem__, reverse=True)[:3]
    return f"{what}: {'; '.join(f'{name} ({figure(ratios[name])})' for name in names)}."


def markdown(work: Workspace) -> str:
    rows, costs, growth, primes = [], {}, {}, {}
    kinds = {STACKS: "stack", PLANES: "plane", SCANS: "scan", FILES: "file"}
    for feature in features():
        shapes = work.sized(feature.shapes, TINY)
        (small, large, prime), cells = zip(
            *(nanoseconds(work, feature, s) for s in shapes), strict=True
        )
        costs[feature.name] = large
        growth[feature.name], primes[feature.name] = large / small, prime / large
        rows.append((feature.name, kinds[feature.shapes], *cells))
    relative = {name: cost / costs["deconv"] for name, cost in costs.items()}
    return section(
        "Every feature",
        paragraph(f"""
            Nanoseconds a voxel for the whole of `hbip-filter`, tuning included, with its peak MB in
            brackets. A run is stopped after {LIMIT_SECONDS} s, and its ratios then use that time.
            The large input has ten times the voxels of the small one."""),
        table(("Input", *SIZES), ((kind, *map(size, shapes)) for shapes, kind in kinds.items())),
        table(("Feature", "Input", *SIZES), rows),
        paragraph(start_up(work)),
        paragraph(f"""
            **The widest gaps**, as ratios of time a voxel.
            {worst("Over a default deconvolution, when large", relative)}
            {worst("Large over small", growth)} {worst("Prime over large", primes)}"""),
    )
