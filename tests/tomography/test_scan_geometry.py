"""The axis, the beams and the units."""

import numpy as np
import pytest
import tifffile
from programs import save
from scans import FULL_TURN, HALF_TURN, MIDDLE, SIZE, error, noisy, project, truth

WEDGE = np.linspace(-60, 60, 41)
SOURCE = 150
DISTANCES = {"source_axis": SOURCE, "source_detector": 2 * SOURCE, "detector_pitch": 2}


@pytest.mark.parametrize(
    ("angles", "shift", "zoom", "tolerance"),
    [
        (HALF_TURN, 0.5, 1, 0.1),
        (HALF_TURN, -3.3, 1, 0.1),
        (HALF_TURN, 17.7, 0.5, 0.15),
        (HALF_TURN, 2.4, 1.8, 0.25),
        (FULL_TURN, -0.3, 1, 0.05),
        (FULL_TURN, -22.2, 1.5, 0.15),
        (WEDGE, 4.6, 1, 0.4),
    ],
)
def test_the_axis_is_found(radon, angles, shift, zoom, tolerance):
    sinogram = noisy(project(angles, MIDDLE + shift, zoom=zoom))
    found = radon(sinogram, angles, method="fbp").report["center"]
    assert found == pytest.approx(MIDDLE + shift, abs=tolerance)


@pytest.mark.parametrize("angles", [HALF_TURN, FULL_TURN, WEDGE, WEDGE / 2])
@pytest.mark.parametrize("photons", [300, 1e5])
def test_the_axis_stays_in_the_middle_without_cause(radon, angles, photons):
    assert radon(noisy(project(angles), photons), angles, method="fbp").report["center"] == MIDDLE


@pytest.mark.parametrize(("geometry", "rows"), [("fan", 1), ("cone", 8)])
def test_divergent_beams_off_the_middle(radon, geometry, rows):
    angles = np.linspace(0, 360, 35, endpoint=False)
    scan = project(angles, MIDDLE + 2.3, rows, SOURCE, cone=geometry == "cone")
    result = radon(noisy(scan), angles, geometry=geometry, **DISTANCES)
    assert result.report["center"] == pytest.approx(MIDDLE + 2.3, abs=0.1)
    assert error(result.image, truth(rows)) < 0.06


def test_repeated_and_shuffled_angles_are_taken_as_given(radon):
    angles = np.concatenate([FULL_TURN, [360], FULL_TURN[:20]])
    angles = np.random.default_rng(0).permutation(angles)
    for method, limit in (("prior", 0.04), ("fbp", 0.12)):
        assert error(radon(noisy(project(angles)), angles, method=method).image, truth()) < limit


@pytest.mark.parametrize("method", ["prior", "fbp"])
@pytest.mark.parametrize("angles", [HALF_TURN[::2], HALF_TURN, FULL_TURN])
def test_one_unit_and_orientation_for_every_method_and_count(radon, method, angles):
    image = radon(project(angles), angles, method=method, detector_pitch=0.25).image / 4
    assert np.vdot(image, truth()) / np.vdot(truth(), truth()) == pytest.approx(1, abs=0.015)
    assert error(image, truth()) < 0.2


def test_voxel_sizes_are_those_at_the_axis(radon, tmp_path):
    path = save(tmp_path / "scan.tif", project(FULL_TURN, rows=2, source=SOURCE), pixel_size=10)
    result = radon(path, FULL_TURN, geometry="fan", method="fbp", center=MIDDLE, **DISTANCES)
    with tifffile.TiffFile(result.path) as file:
        assert 1 / file.pages.first.resolution[0] == pytest.approx(5)
        assert file.imagej_metadata["spacing"] == pytest.approx(10)


@pytest.mark.parametrize("size", [40, 80])
def test_size_crops_or_pads_around_the_axis(radon, size):
    image = radon(noisy(project(HALF_TURN)), HALF_TURN, size=size).image
    margin = (80 - size) // 2
    expected = np.pad(truth(), 8)[margin : 80 - margin, margin : 80 - margin]
    assert np.linalg.norm(image - expected) < 0.05 * np.linalg.norm(expected)


def test_an_object_wider_than_the_detector_leaves_no_rim(radon):
    sinogram, expected = noisy(project(HALF_TURN, zoom=1.9)), truth(zoom=1.9)
    result = radon(sinogram, HALF_TURN, center=MIDDLE)
    cramped = radon(sinogram, HALF_TURN, center=MIDDLE, grid=SIZE)
    assert result.report["grid"] > 1.3 * SIZE
    assert error(result.image, expected) < min(0.12, error(cramped.image, expected) / 2)


def test_a_few_slices_of_a_cone_match_the_whole(radon):
    angles = np.linspace(0, 360, 21, endpoint=False)
    scan = noisy(project(angles, rows=20, source=SOURCE, cone=True))
    options = {"center": MIDDLE, "geometry": "cone"} | DISTANCES
    whole = radon(scan, angles, **options).image
    assert error(radon(scan, angles, slices=2, **options).image, whole[9:11]) < 0.02
    assert error(radon(scan, angles, slices=1, first_slice=16, **options).image, whole[16]) < 0.02
    preview = radon(scan, angles, method="fbp", **options).image
    last = radon(scan, angles, first_slice=19, method="fbp", **options).image
    assert error(last, preview[19]) < 1e-4
