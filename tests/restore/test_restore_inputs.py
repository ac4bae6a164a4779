"""Inputs on which deconvolution programs tend to fail their users."""

import functools

import numpy as np
import pytest
import tifffile
from programs import run, save
from scenes import blobs, counts, distance, gaussian
from scipy import ndimage, signal

PSF = gaussian((15, 15), (7, 7), 1.6)
IMAGE = counts(4 * ndimage.convolve(blobs(), PSF))


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return run(tmp_path_factory.mktemp("clean"), "deconv", IMAGE, psf=PSF, threads=1).image


@pytest.fixture
def deconvolve(restore):
    return functools.partial(restore, "deconv", psf=PSF)


def test_light_is_conserved(clean):
    assert clean.sum() == pytest.approx(IMAGE.sum(), rel=0.01)


def test_the_sample_type_does_not_matter(deconvolve, clean):
    assert distance(deconvolve(IMAGE.astype(np.float32)).image, clean) < 1e-4


@pytest.mark.parametrize("unit", [1e-20, 1e-6, 1e6, 1e20])
def test_units_do_not_matter(deconvolve, clean, unit):
    assert distance(deconvolve(IMAGE * unit).image / unit, clean) < 0.01


def test_negative_values(deconvolve, clean):
    assert distance(deconvolve(IMAGE - 300.0).image + 300, clean) < 0.02


@pytest.mark.parametrize("threads", [2, 3])
def test_threads_do_not_matter(deconvolve, clean, threads):
    assert np.array_equal(deconvolve(IMAGE, threads=threads).image, clean)


@pytest.mark.parametrize("op", ["deconv", "denoise"])
@pytest.mark.parametrize("level", [0, 1e-6, 700, -3])
def test_a_constant_image_is_kept(restore, op, level):
    result = restore(op, np.full((40, 50), float(level))).image
    np.testing.assert_allclose(result, level, rtol=1e-3)


def test_a_zeroed_half_stays_dark_and_leaves_the_other_alone(deconvolve, clean):
    result = deconvolve(IMAGE * (np.arange(IMAGE.shape[1]) < 60)).image
    assert np.abs(result[:, 75:]).max() < 1
    assert distance(result[:, :45], clean[:, :45]) < 0.1


@pytest.mark.parametrize("width", [1, 12, 60])
def test_padding_below_the_baseline_is_missing_and_stays(deconvolve, width):
    padding = np.broadcast_to(np.arange(IMAGE.shape[1]) < width, IMAGE.shape)
    padded = deconvolve(np.where(padding, 0.0, IMAGE + 400))
    missing = deconvolve(np.where(padding, np.nan, IMAGE + 400)).image
    assert "padding" in padded.stderr
    assert np.array_equal(padded.image, np.where(padding, 0, missing))


def test_a_masked_hole_is_filled_though_it_has_the_value_of_padding(restore):
    data, hole = IMAGE + 400, np.zeros(IMAGE.shape, np.uint8)
    hole[40:44, 50:54] = 1
    data[:10] = data[hole == 1] = 0
    result = restore("inpaint", data, mask=hole).image
    assert not result[:10].any()
    assert result[hole == 1].min() > 400


@pytest.mark.parametrize("brightness", [0.01, 1, 100])
def test_darkness_is_not_padding(deconvolve, brightness):
    assert "padding" not in deconvolve(counts(brightness * (blobs() - 10))).stderr


def test_dead_pixels_below_the_baseline_do_no_harm(deconvolve, clean):
    dead = np.random.default_rng(1).random(IMAGE.shape) < 0.002
    assert distance(deconvolve(np.where(dead, 0.0, IMAGE + 100)).image - 100, clean) < 0.1


def test_nan_and_infinity_are_missing(deconvolve, clean):
    holed = IMAGE.astype(np.float32)
    holed[50, 60], holed[80, 7], holed[0, 0] = np.nan, np.inf, -np.inf
    result = deconvolve(holed)
    assert "missing: 3" in result.stderr
    assert result.report["missing-pixels"] == 3
    assert distance(result.image, clean) < 0.03


@pytest.mark.parametrize("seed", [3, 7, 8])
def test_opposite_edges_do_not_mix(deconvolve, seed):
    result = deconvolve(counts(np.tile(np.linspace(2000, 200, 96), (96, 1)), seed)).image
    assert result[:, [0, -1]].mean(0) == pytest.approx((2000, 200), rel=0.05)


@pytest.mark.parametrize(("size", "centre"), [(15, 7), (16, 8), (16, 7.5), (129, 64)])
def test_a_spot_stays_in_place(deconvolve, size, centre):
    spot = counts(5 + 20000 * gaussian((48, 49), (20, 27), 1.9))
    result = deconvolve(spot, psf=gaussian((size, size), (centre, centre), 1.6)).image
    assert ndimage.center_of_mass(result[14:27, 21:34]) == pytest.approx((6, 6), abs=0.07)


def test_a_psf_with_its_peak_in_the_corner(deconvolve, clean):
    assert distance(deconvolve(IMAGE, psf=np.fft.ifftshift(PSF)).image, clean) < 0.01


def test_a_raw_bead_as_psf(deconvolve, clean):
    bead = counts(100 + 30000 * gaussian((41, 41), (23, 17), 1.6))
    assert distance(deconvolve(IMAGE, psf=bead).image, clean) < 0.05


@pytest.mark.parametrize("fineness", [0.8, 2])
def test_a_psf_with_another_pixel_size(deconvolve, clean, tmp_path, fineness):
    psf = gaussian((33, 33), (16, 16), 1.6 * fineness)
    path = save(tmp_path / "other.tif", psf, pixel_size=0.1 / fineness)
    result = deconvolve(IMAGE, psf=path, pixel_size=0.1)
    assert "resampled" in result.stderr
    assert distance(result.image, clean) < 0.03


def test_a_psf_as_large_as_the_image_leaves_no_holes_at_a_bright_edge(deconvolve):
    psf = gaussian((65, 65), (32, 32), 1.6) + gaussian((65, 65), (32, 32), 10)
    truth = np.tile(np.where(np.arange(128) < 48, 2000.0, 400.0), (128, 1))
    result = deconvolve(counts(signal.fftconvolve(truth, psf / 2, "valid")), psf=psf).image
    away_from_the_step = np.r_[0:10, 22:64]
    np.testing.assert_allclose(
        result.mean(0)[away_from_the_step], truth[0, 32 + away_from_the_step], rtol=0.15
    )


def test_doubling_the_input_doubles_the_output(deconvolve, clean):
    assert clean.shape == IMAGE.shape
    assert distance(deconvolve(2 * IMAGE).image, 2 * clean) < 1e-3


@pytest.mark.parametrize("dtype", [np.float64, np.int32, np.uint16])
def test_compression_does_not_matter(deconvolve, clean, tmp_path, dtype):
    tifffile.imwrite(tmp_path / "packed.tif", IMAGE.astype(dtype), compression="zlib")
    assert np.array_equal(deconvolve(tmp_path / "packed.tif").image, clean)


def test_channels_stay_apart(deconvolve, clean, tmp_path):
    result = deconvolve(save(tmp_path / "two.tif", np.stack([0 * IMAGE, IMAGE]), "CYX")).image
    assert not result[0].any()
    assert np.array_equal(result[1], clean)


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (2, 2), (2, 3, 3), (5, 1, 1)], ids=str)
@pytest.mark.parametrize(
    ("op", "options"),
    [("deconv", {}), ("deconv", {"psf": PSF}), ("denoise", {}), ("denoise", {"frame": "tv"})],
)
def test_tiny_images_stay_near_their_values(restore, shape, op, options):
    image = counts(np.full(shape, 400))
    result = restore(op, image, **options).image
    assert result.size == image.size
    np.testing.assert_allclose(result, 400, rtol=0.25)
