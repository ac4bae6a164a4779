"""Projections and angles as users hold them."""

import numpy as np
import pytest
import tifffile
from programs import refusal, save
from scans import DENSITY, HALF_TURN, MIDDLE, SIZE, counts, error, noisy, project, truth

EXACT = project(HALF_TURN)
SINOGRAM = noisy(EXACT)
STACK = noisy(project(HALF_TURN, rows=3))
QUICK = {"center": MIDDLE, "method": "fbp"}


def test_raw_counts_with_flats_and_darks(radon):
    rng = np.random.default_rng(1)
    gain = rng.uniform(0.7, 1.3, (3, SIZE))
    dark = rng.uniform(80, 400, (3, SIZE))
    raw = (gain * counts(project(HALF_TURN, rows=3)) + dark).astype(np.uint16)
    flats = gain * counts(np.zeros((20, 3, SIZE)), seed=2) + dark
    result = radon(raw, HALF_TURN, flat=flats, dark=np.stack([dark - 1, dark + 1]))
    assert result.report["input"] == "counts"
    assert error(result.image, truth(3)) < 0.05


@pytest.mark.parametrize(
    ("values", "options"),
    [
        (np.exp(-SINOGRAM), {"input": "transmission"}),
        (100 * np.exp(-SINOGRAM), {"input": "transmission"}),
        (counts(EXACT).astype(np.uint16), {}),
        (counts(EXACT).astype(float), {"flat": np.full((5, SIZE), 1e4)}),
        (counts(EXACT) + 50.0, {"open_beam": 1e4, "dark": np.full((1, SIZE), 50.0)}),
    ],
)
def test_every_form_gives_the_same_slice(radon, values, options):
    expected = radon(SINOGRAM, HALF_TURN, **QUICK).image
    assert error(radon(values, HALF_TURN, **QUICK, **options).image, expected) < 0.005


def test_emission_keeps_its_units(radon):
    emitted = np.random.default_rng(0).poisson(2000 * EXACT).astype(np.uint16)
    result = radon(emitted, HALF_TURN, input="emission")
    assert error(result.image / 2000, truth()) < 0.06


def test_values_that_contradict_the_input_are_pointed_out(radon, refused):
    assert "like transmission" in refused(np.exp(-SINOGRAM), HALF_TURN)
    forced = radon(np.exp(-SINOGRAM), HALF_TURN, input="integrals", **QUICK)
    assert "look like transmission" in forced.stderr
    assert "check input" in radon(SINOGRAM, HALF_TURN, input="transmission", **QUICK).stderr


@pytest.mark.parametrize("axes", ["TYX", "CYX"])
def test_views_may_be_saved_along_any_axis(radon, tmp_path, axes):
    expected = radon(STACK, HALF_TURN, **QUICK).image
    path = save(tmp_path / "views.tif", STACK, axes)
    np.testing.assert_array_equal(radon(path, HALF_TURN, **QUICK).image, expected)


def test_a_folder_of_projections_and_a_stack_of_sinograms(radon, refused, tmp_path):
    expected = radon(STACK, HALF_TURN, **QUICK).image
    folder = tmp_path / "views"
    folder.mkdir()
    for index, view in enumerate(STACK):
        tifffile.imwrite(folder / f"view{index}.tif", view.astype(np.float32))
    np.testing.assert_array_equal(radon(folder, HALF_TURN, **QUICK).image, expected)
    sinograms = STACK.transpose(1, 0, 2)
    assert "set pages" in refused(sinograms, HALF_TURN)
    result = radon(sinograms, HALF_TURN, pages="sinograms", **QUICK)
    np.testing.assert_array_equal(result.image, expected)


def test_channels_and_time_points_are_scans_of_their_own(radon, tmp_path):
    factors = np.array([[1, 2], [3, 4]])[:, None, :, None, None]
    path = save(tmp_path / "series.tif", factors * STACK[:, None], "TZCYX")
    options = QUICK | {"rings": "keep"}
    single = radon(STACK, HALF_TURN, **options).image
    result = radon(path, HALF_TURN, **options).image
    np.testing.assert_allclose(result, factors * single[:, None], atol=1e-4 * DENSITY)


def test_angles_as_people_save_them(radon, tmp_path):
    expected = radon(SINOGRAM, HALF_TURN, **QUICK).image
    typed = tmp_path / "typed.csv"
    typed.write_bytes(("angle\r\n" + "".join(f"{a},\r\n" for a in HALF_TURN)).encode())
    for angles in (typed, "0:176.25:48", HALF_TURN + 47 * 360):
        assert error(radon(SINOGRAM, angles, **QUICK).image, expected) < 1e-5


def test_radians_are_not_taken_for_degrees(radon, refused):
    assert "radians" in refused(SINOGRAM, np.radians(HALF_TURN))
    result = radon(SINOGRAM, np.radians(HALF_TURN), angle_unit="radians", **QUICK)
    assert error(result.image, radon(SINOGRAM, HALF_TURN, **QUICK).image) < 1e-5


def test_a_wrong_count_of_angles_names_both_counts(refused):
    assert "47 angles, but the input has 48 views" in refused(SINOGRAM, HALF_TURN[1:])
    assert "transposed" in refused(SINOGRAM.T, HALF_TURN)


def test_dead_rays_get_no_weight_and_are_counted(radon):
    raw = counts(EXACT) + 100.0
    raw[5, 30], raw[9, 20:24], raw[20], raw[30, 40], raw[31, 33] = np.nan, 100, 0, np.inf, 60
    result = radon(raw, HALF_TURN, open_beam=1e4, dark=np.full((1, SIZE), 100.0))
    assert result.report["dead-rays"] == 7 + SIZE
    assert f"{7 + SIZE} of {raw.size} rays" in result.stderr
    assert error(result.image, radon(SINOGRAM, HALF_TURN).image) < 0.015


def test_zero_and_negative_line_integrals_are_data(radon):
    assert radon(EXACT, HALF_TURN, **QUICK).report["dead-rays"] == 0
    signed = [(1, (0.4, 0, 0), (0.3, 0.3, 1)), (-1, (-0.3, 0.2, 0), (0.3, 0.2, 1))]
    result = radon(noisy(project(HALF_TURN, phantom=signed)), HALF_TURN)
    assert result.report["dead-rays"] == 0
    assert error(result.image, truth(phantom=signed)) < 0.1


def test_an_empty_scan_gives_an_empty_slice(radon):
    result = radon(0 * EXACT, HALF_TURN)
    assert result.report["center"] == MIDDLE
    assert abs(result.image).max() < 1e-6


@pytest.mark.parametrize("shape", [(2, 2), (3, 5), (20, 19), (2, 3, 40)])
def test_tiny_scans_run(radon, shape):
    values = np.random.default_rng(0).uniform(0, 1, shape)
    result = radon(values, np.linspace(0, 90, shape[0]), input="integrals")
    assert result.image.shape == (*shape[1:], shape[-1])
    assert np.isfinite(result.image).all()


FAN = {"geometry": "fan", "source_axis": 200, "source_detector": 400}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"geometry": "fan", "source_axis": 200}, "needs both"),
        ({"source_axis": 200}, "need the geometry"),
        (FAN | {"source_detector": 100}, "less than source-axis"),
        (FAN | {"detector_pitch": 100}, "one unit"),
        ({"center": SIZE}, "off the detector"),
        ({"flat": np.ones((4, SIZE + 1))}, "the flat is 65 x 4"),
        ({"flat": np.ones((4, SIZE)), "input": "emission"}, "flat applies only"),
        ({"flat": np.zeros((4, SIZE))}, "every ray"),
        ({"first_slice": 1}, "the scan has 0 to 0"),
        ({"memory": "16M", "size": 1024}, "thinnest slab needs"),
    ],
)
def test_contradictions_are_refused(refused, options, cause):
    assert cause in refused(SINOGRAM, HALF_TURN, **options)


@pytest.mark.parametrize(
    ("options", "offered"), [({"eta": 0}, "from 1e-06"), ({"groups": "channels"}, "voxel or none")]
)
def test_the_prior_offers_only_what_a_scan_can_use(refused, options, offered):
    assert offered in refused(project(HALF_TURN), HALF_TURN, **options)


def test_angles_are_required(tmp_path, refused):
    assert "needs angles" in refusal(tmp_path, "radon", SINOGRAM)
    assert "all angles are 5" in refused(SINOGRAM, 0 * HALF_TURN + 5)
