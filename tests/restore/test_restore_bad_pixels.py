"""Saturated and hot pixels count as missing, and nothing else is taken for them."""

import functools

import numpy as np
import pytest
from programs import save
from scenes import blobs, counts, distance, gain_db, gaussian
from scipy import ndimage

PSF = gaussian((15, 15), (7, 7), 1.6)
TRUTH = 4 * blobs()
IMAGE = counts(ndimage.convolve(TRUTH, PSF))
LEVEL = int(np.percentile(IMAGE, 98))
CLIPPED = IMAGE.clip(0, LEVEL)
HOT = IMAGE.copy()
HOT[[0, 20, 50, 64, 77], [40, 100, 31, 12, 60]] += np.array([3000, 2500, 9000, 9000, 60000], "u2")
QUICK = {"lam": 1, "eta": 1, "iterations": 1}


@pytest.fixture
def deconvolve(restore):
    return functools.partial(restore, "deconv", psf=PSF)


def found(result):
    return result.report["saturated-pixels"], result.report["hot-pixels"]


def test_saturated_peaks_are_rebuilt(deconvolve):
    result, kept = deconvolve(CLIPPED), deconvolve(CLIPPED, keep_saturated="yes")
    count = np.sum(CLIPPED == LEVEL)
    assert (found(result), found(kept)) == ((count, 0), (0, 0))
    assert (result.report["saturation"], result.report["missing-pixels"]) == (LEVEL, count)
    assert f"saturated at {LEVEL} count as missing: {count}" in result.stderr
    assert gain_db(result.image, kept.image, TRUTH) > 2


@pytest.mark.parametrize(
    ("sigma", "radius", "filled"),
    [(0.5, 3, False), (0.9, 3.5, True), (0.9, 6, False), (1.6, 7, True), (1.6, 25, False)],
)
def test_no_saturated_region_comes_out_dark(restore, sigma, radius, filled):
    psf, inside = (
        gaussian((15, 15), (7, 7), sigma),
        np.hypot(*(np.indices(TRUTH.shape) - 48)) < radius,
    )
    image = counts(ndimage.convolve(TRUTH + 3000 * inside, psf)).clip(0, 1500)
    result = restore("deconv", image, psf=psf)
    assert ("too wide" not in result.stderr) == filled
    assert result.report["missing-pixels"] == result.report["saturated-pixels"]
    assert result.image[47:50, 47:50].min() > 1300


def test_a_given_saturation_level(deconvolve):
    assert found(deconvolve(IMAGE, saturation=LEVEL, **QUICK)) == (np.sum(IMAGE >= LEVEL), 0)


@pytest.mark.parametrize("options", [{"psf": PSF}, {}], ids=["given", "estimated"])
def test_hot_pixels_leave_no_trace(restore, options):
    result = restore("deconv", HOT, **options)
    assert found(result) == (0, 5)
    assert "hot pixels" in result.stderr
    assert distance(result.image, restore("deconv", IMAGE, **options).image) < 0.03


def test_two_hot_pixels_side_by_side(deconvolve):
    image = IMAGE.copy()
    image[50, 31:33] = 9000
    assert found(deconvolve(image, **QUICK)) == (0, 2)


def test_hot_pixels_can_be_kept(deconvolve):
    assert found(deconvolve(HOT, keep_hot_pixels="yes", **QUICK)) == (0, 0)


@pytest.mark.parametrize(("unit", "shift"), [(1e-9, 0), (1e9, 0), (0.37, -500)])
def test_units_do_not_matter(deconvolve, unit, shift):
    assert found(deconvolve(HOT * unit + shift, **QUICK)) == (0, 5)
    assert found(deconvolve(CLIPPED * unit + shift, **QUICK)) == (np.sum(CLIPPED == LEVEL), 0)


def test_channels_have_their_own_level_and_time_points_share_it(deconvolve, tmp_path):
    series = np.array([[CLIPPED, IMAGE], [CLIPPED // 2, HOT]])
    result = deconvolve(save(tmp_path / "series.tif", series, "TCYX"), **QUICK)
    assert result.report["saturation"] == [LEVEL, "auto"]
    assert found(result) == ([np.sum(CLIPPED == LEVEL), 0], [0, 5])


def points(sigma, light):
    seeds = np.random.default_rng(5).random((128, 128)) < 0.004
    return ndimage.gaussian_filter(light * seeds, sigma)


def disc():
    return 100.0 * (np.hypot(*(np.indices((96, 96)) - 48)) < 30)


INNOCENT = {
    "point sources": (counts(5 + points(1.6, 1e5)), 1.6),
    "point sources, PSF too wide": (counts(5 + points(1.0, 1e5)), 1.5),
    "point sources without noise": (points(1.6, 1e5), 1.6),
    "undersampled": (counts(5 + points(0.4, 1e4)), 0.4),
    "single photons": (counts(0.002 + points(1.6, 5.0)), 1.6),
    "amplified photons": (np.random.default_rng(6).gamma(counts(blobs() / 300), 40), 1.6),
    "few levels": (counts(blobs()).astype(np.uint8) // 40, 1.6),
    "binary": (disc(), 1.6),
    "plateau": (ndimage.gaussian_filter(disc(), 1.6), 1.6),
    "rounded plateau": (ndimage.gaussian_filter(2 * disc(), 1.6).round(), 1.6),
    "repeated": (np.tile(IMAGE[:40, :40], (3, 3)), 1.6),
    "one lit pixel": (np.pad([[100.0]], 20), 1.6),
}


@pytest.mark.parametrize("name", INNOCENT)
def test_no_false_alarm(restore, name):
    image, sigma = INNOCENT[name]
    assert found(restore("deconv", image, psf=gaussian((15, 15), (7, 7), sigma), **QUICK)) == (0, 0)
    assert found(restore("deconv", image, **QUICK)) == (0, 0)


def test_denoising_takes_every_pixel_as_data(restore):
    assert restore("denoise", HOT.clip(0, LEVEL), **QUICK).report["missing-pixels"] == 0
