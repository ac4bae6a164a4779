"""Results with default settings, scored against the truth."""

import numpy as np
import pytest
import simulate
from scenes import best_richardson_lucy, blobs, counts, distance, gain_db, gaussian, microscope
from scipy import ndimage, signal

PLANE = (simulate.filaments, (1, 128, 128), simulate.WIDEFIELD, simulate.DIM)
STACK = (simulate.membranes, (16, 44, 44), simulate.CONFOCAL, simulate.COUNTING)


@pytest.mark.parametrize("case", [PLANE, STACK], ids=["plane", "stack"])
def test_deconvolution_beats_richardson_lucy_at_its_best(restore, case):
    data, psf, truth = microscope(*case)
    rival = best_richardson_lucy(data, psf, case[3].offset, truth)
    assert gain_db(rival, data, truth) > 1
    assert gain_db(restore("deconv", data, psf=psf).image, rival, truth) > 0


def test_optics_do_as_well_as_the_true_psf(restore):
    data, psf, truth = microscope(*PLANE)
    result = restore("deconv", data, na=1.4, wavelength=520, pixel_size=0.08)
    assert "widefield (assumed)" in result.stderr
    assert "immersion-index 1.515 (assumed)" in result.stderr
    assert result.report["psf-source"] == "optics"
    assert gain_db(result.image, restore("deconv", data, psf=psf).image, truth) > -0.5


def test_without_options_the_blur_is_estimated(restore):
    data, _, truth = microscope(*PLANE)
    result = restore("deconv", data)
    assert "no PSF was given" in result.stderr
    assert result.report["psf-source"] == "estimate"
    assert gain_db(result.image, restore("denoise", data).image, truth) > 0.5


@pytest.mark.parametrize("frame", ["wavelet", "haar", "tv", "hessian", "identity"])
def test_every_frame_deconvolves(restore, frame):
    data, psf, truth = microscope(simulate.spots, (1, 96, 96), camera=simulate.BRIGHT)
    assert gain_db(restore("deconv", data, psf=psf, frame=frame).image, data, truth) > 2


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"frame": "haar"},
        {"frame": "tv"},
        {"frame": "hessian"},
        {"levels": 3},
        {"groups": "none"},
        {"prior_on": "intensity"},
    ],
    ids=str,
)
def test_every_prior_denoises_near_its_best(restore, options):
    truth = blobs()
    data = counts(truth)
    auto = restore("denoise", data, **options)
    assert gain_db(auto.image, data, truth) > 1
    for factor in (0.4, 2.5, 6):
        other = {"lam": factor * auto.report["lambda"], "eta": auto.report["eta"]}
        assert gain_db(auto.image, restore("denoise", data, **options, **other).image, truth) > -1


def test_a_frame_that_cannot_denoise_does_no_harm(restore):
    truth = blobs()
    data = counts(truth)
    assert gain_db(restore("denoise", data, frame="identity").image, data, truth) > -0.3


def test_inpainting_beats_the_nearest_pixel_and_ignores_what_is_masked(restore):
    truth = blobs()
    data = counts(truth)
    hidden = np.random.default_rng(4).random(truth.shape) < 0.4
    hidden[40:44] = True
    nearest = data[tuple(ndimage.distance_transform_edt(hidden, return_indices=True)[1])]
    result = restore("inpaint", np.where(hidden, 6e4, data), mask=hidden.astype(np.uint8)).image
    assert gain_db(result[hidden], nearest[hidden], truth[hidden]) > 3
    assert np.array_equal(result, restore("inpaint", np.where(hidden, np.nan, data)).image)


@pytest.mark.parametrize("baseline", [0, -500, 30000])
def test_gaussian_noise(restore, baseline):
    truth = blobs() + baseline
    data = truth + np.random.default_rng(5).normal(0, 15, truth.shape)
    result = restore("denoise", data).image
    assert gain_db(result, data, truth) > 6
    assert abs((result - truth).mean()) < 1.5


@pytest.mark.parametrize("smoothing", [0.5, 0.8])
def test_correlated_noise_is_not_taken_for_detail(restore, smoothing):
    truth, psf = blobs((160, 160)), gaussian((15, 15), (7, 7), 2)
    data = ndimage.gaussian_filter(counts(ndimage.convolve(truth, psf)).astype(float), smoothing)
    assert gain_db(restore("deconv", data, psf=psf).image, data, truth) > 2


def test_smoothed_and_rounded_noise_is_not_amplified(restore):
    truth, psf = blobs((128, 128)), gaussian((15, 15), (7, 7), 2)
    data = ndimage.gaussian_filter(counts(ndimage.convolve(truth, psf)).astype(float), 1).round()
    assert gain_db(restore("deconv", data, psf=psf).image, data, truth) > 4


def sharp_spots(density, sigma):
    seeds = np.random.default_rng(6).random((128, 128)) < density
    return 20 + 20000 * ndimage.gaussian_filter(seeds.astype(float), sigma)


@pytest.mark.parametrize("sigma", [0.5, 0.8])
@pytest.mark.parametrize(
    ("density", "camera"), [(0.01, {}), (0.1, {}), (0.1, {"gain": 1, "read_noise": 0})]
)
def test_sharp_spots_are_not_taken_for_noise(restore, sigma, density, camera):
    truth = sharp_spots(density, sigma)
    data = counts(truth)
    assert gain_db(restore("denoise", data, **camera).image, data, truth) > -0.5


def test_inpainting_most_of_the_image_needs_no_camera(restore):
    truth = blobs()
    data = np.where(np.random.default_rng(4).random(truth.shape) < 0.8, np.nan, counts(truth))
    informed = restore("inpaint", data, gain=1, read_noise=0).image
    assert gain_db(restore("inpaint", data).image, informed, truth) > -1.5


def test_a_noise_free_image_is_kept(restore):
    assert distance(restore("denoise", blobs()).image, blobs()) < 0.01
    assert distance(restore("denoise", blobs().round()).image, blobs()) < 0.01


def test_a_noise_free_image_is_sharpened(restore):
    scene, psf = blobs(), gaussian((15, 15), (7, 7), 2)
    data = signal.fftconvolve(scene, psf, "valid")
    assert gain_db(restore("deconv", data, psf=psf).image, data, scene[7:-7, 7:-7]) > 10
