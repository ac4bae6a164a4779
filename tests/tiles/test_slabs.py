"""A scan is streamed in slabs, which give what one piece gives."""

import numpy as np
import pytest
import tifffile
from limits import least_memory, unsanitized
from measure import run as measured
from numpy.testing import assert_allclose
from programs import refusal, save
from scans import MIDDLE, SIZE, counts, error, noisy, project

ANGLES = np.arange(25) * 360 / 25
TURN = {"angles": "0:345.6:25"}
DISTANCES = {"source_axis": 400, "source_detector": 800, "detector_pitch": 2}
# A wide slice makes slabs of a small scan.
PREVIEW = TURN | {"method": "fbp", "size": 128, "center": MIDDLE}


@pytest.mark.parametrize("beam", ["parallel", "fan", "cone"])
def test_slabs_leave_no_seams(restore, beam):
    source = None if beam == "parallel" else DISTANCES["source_axis"]
    scan = counts(project(ANGLES, MIDDLE + 2, 20, source, beam == "cone")).astype(np.uint16)
    options = TURN | {"geometry": beam} | (DISTANCES | {"center": MIDDLE + 2} if source else {})
    whole, slabs = (restore("radon", scan, memory=memory, **options) for memory in ("1G", "17M"))
    assert len(whole.report["solves"]) == 1 < len(slabs.report["solves"])
    for name in ("input", "open-beam", "center", "noise", "lambda", "eta", "grid"):
        assert slabs.report[name] == whole.report[name]
    assert max(map(error, slabs.image, whole.image)) < 0.02


@pytest.mark.parametrize(
    ("pages", "axes"),
    [("projections", axes) for axes in ("ZYX", "TYX", "CYX")] + [("sinograms", "TZCYX")],
)
def test_slabs_find_their_rows(tmp_path, restore, axes, pages):
    rng = np.random.default_rng(0)
    order, flat = rng.permutation(len(ANGLES)), rng.uniform(0.5, 2, (12, SIZE))
    scan = flat * np.exp(-noisy(project(ANGLES[order], rows=12)))
    scan[3, :, 7] = np.nan
    scan = scan if pages == "projections" else scan.swapaxes(0, 1)
    if axes == "TZCYX":
        scan = np.moveaxis(np.array([[scan, scan**2], [scan**3, scan**4]]), 1, 2)
    source = save(tmp_path / "scan.tif", scan, axes)
    options = PREVIEW | {"angles": ",".join(map(str, ANGLES[order])), "pages": pages}
    options |= {"flat": flat, "first_slice": 2, "slices": 7}
    whole, slabs = (restore("radon", source, memory=memory, **options) for memory in ("1G", "17M"))
    assert "tiles" not in whole.report
    assert 1 < slabs.report["tiles"]["depth"] < 7
    assert slabs.report["dead-rays"] == whole.report["dead-rays"]
    assert_allclose(slabs.image, whole.image, atol=1e-5 * whole.image.max())


def test_refusals(tmp_path, restore):
    scan = noisy(project(ANGLES, rows=3))
    options = PREVIEW | {"size": 300}
    memory = least_memory(tmp_path, "radon", scan, **options)
    assert restore("radon", scan, memory=f"{memory}M", **options).image.shape == (3, 300, 300)
    assert "thinnest slab" in refusal(tmp_path, "radon", scan, memory=f"{memory - 1}M", **options)
    assert "every ray" in refusal(tmp_path, "radon", np.nan * scan, memory=f"{memory}M", **options)


@unsanitized
@pytest.mark.parametrize(
    ("rows", "options"),
    [
        (1600, "--method fbp"),
        (90, "--iterations 7 --edges ignore"),
        (90, "--iterations 4 --geometry fan --source-axis 400 --source-detector 400"),
    ],
    ids=["preview", "parallel", "fan"],
)
def test_memory_bounds_the_process(tmp_path, rows, options):
    """In the preview, the input and the output are each larger than the bound."""
    source, output = tmp_path / "scan.tif", tmp_path / "volume.tif"
    sinogram = noisy(project(np.arange(64) * 360 / 64)).astype(np.float32)
    save(source, np.repeat(sinogram[:, None], rows, 1))
    line = f"--op radon --angles 0:354.375:64 --threads 2 --rings keep --memory 24M {options}"
    assert measured("hbip-filter", *line.split(), source, output).megabytes <= 24
    volume = tifffile.imread(output)
    assert volume.shape == (rows, SIZE, SIZE)
    assert error(volume[-1], volume[0]) < 0.05


@unsanitized
def test_the_least_memory_holds_a_thin_cone(tmp_path):
    source = save(tmp_path / "scan.tif", noisy(project(ANGLES)))
    options = TURN | {"geometry": "cone", "source_axis": 4000, "source_detector": 4000}
    options |= {"center": MIDDLE, "grid": 400, "iterations": 2}
    memory = least_memory(tmp_path, "radon", source, **options)
    words = [
        word for key, value in options.items() for word in (f"--{key.replace('_', '-')}", value)
    ]
    words += ["--memory", f"{memory}M", source, tmp_path / "slice.tif"]
    assert measured("hbip-filter", "--op", "radon", *words).megabytes <= memory
