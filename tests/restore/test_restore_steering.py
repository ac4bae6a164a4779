"""The prior that follows structure: what it gains, and that it invents nothing."""

import numpy as np
import pytest
import simulate
from programs import refusal
from scenes import counts, gain_db, gaussian, microscope
from scipy import ndimage, signal

PSF = gaussian((15, 15), (7, 7), 1.6)
HAZY = simulate.scalar_psf(simulate.WIDEFIELD, (17, 33, 33)).astype(np.float32)
COUNTING = {"offset": 0, "gain": 1, "read_noise": 0}


def test_steering_sharpens_membranes(restore):
    case = (simulate.membranes, (28, 56, 56), simulate.CONFOCAL, simulate.COUNTING)
    data, psf, truth = microscope(*case)
    steered, plain = (restore("deconv", data, psf=psf, steering=s) for s in ("auto", 0))
    assert steered.report["steering"] == 5
    assert gain_db(steered.image, plain.image, truth) > 1.5


def test_the_reported_lambda_and_eta_give_the_same_image(restore):
    data, psf, _ = microscope(simulate.filaments, (1, 96, 96))
    auto = restore("deconv", data, psf=psf)
    given = restore("deconv", data, psf=psf, lam=auto.report["lambda"], eta=auto.report["eta"])
    np.testing.assert_allclose(given.image, auto.image, rtol=1e-4)


@pytest.mark.parametrize(("shape", "psf"), [((200, 200), PSF), ((20, 56, 56), HAZY)])
def test_pure_noise_stays_flat(restore, shape, psf):
    data = counts(np.full(shape, 100))
    assert restore("deconv", data, psf=psf, **COUNTING).image.std() < 0.1 * data.std()


def test_pure_noise_under_a_very_wide_blur_is_not_amplified(restore):
    data, psf = counts(np.full((300, 300), 100), seed=0), gaussian((81, 81), (40, 40), 10)
    assert restore("deconv", data, psf=psf).image.std() < 0.3 * data.std()


def test_spots_keep_their_light_over_a_twentyfold_range(restore):
    light = np.tile(np.geomspace(5000, 100000, 8), (8, 1))
    seeds = np.zeros((174, 174))
    seeds[17:170:20, 17:170:20] = light
    data = counts(signal.fftconvolve(20 + ndimage.gaussian_filter(seeds, 0.8), PSF, "valid"))
    found = (restore("deconv", data, psf=PSF, **COUNTING).image - 20).reshape(8, 20, 8, 20)
    assert (found.sum((1, 3)) / light).mean(0) == pytest.approx(1, abs=0.03)


def test_a_background_is_not_drawn_to_the_depth_of_spots(restore):
    seeds = np.zeros((44, 96, 96))
    seeds[22, 24:80:16, 24:80:16] = 3e4
    data = counts(signal.fftconvolve(30 + ndimage.gaussian_filter(seeds, 0.8), HAZY, "valid"))
    levels = np.median(restore("deconv", data, psf=HAZY, **COUNTING).image, axis=(1, 2))
    assert levels == pytest.approx(30, rel=0.25)


def test_a_small_z_weight_leaves_the_haze_at_its_depth(restore):
    texture = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(36, 80, 80)), 3)
    data = counts(signal.fftconvolve(10 + 100 * (texture > 0), HAZY, "valid"))
    usual, small = (
        restore("deconv", data, psf=HAZY, z_weight=w, lam=0.1, **COUNTING).image.mean((1, 2))
        for w in ("auto", 0.15)
    )
    assert small == pytest.approx(usual, rel=0.12)


@pytest.mark.parametrize(
    "option", [{"solver": "newton"}, {"groups": "none"}, {"frame": "hessian"}], ids=str
)
def test_steering_is_off_where_it_cannot_work_and_refused_if_asked_for(restore, tmp_path, option):
    data = counts(np.full((24, 24), 100))
    assert restore("denoise", data, **option).report["steering"] == 0
    assert "steering needs" in refusal(tmp_path, "denoise", data, steering=5, **option)
