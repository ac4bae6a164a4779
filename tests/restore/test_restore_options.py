"""What the options do, what is reported, and what is refused."""

import numpy as np
import pytest
import simulate
import tifffile
from programs import refusal, save
from scenes import blobs, counts, distance, gain_db, microscope

DATA, PSF, TRUTH = microscope(simulate.filaments, (1, 96, 96))


def roughness(image):
    return np.linalg.norm(np.diff(image, 2))


def test_lambda_smooths_and_eta_relaxes(restore):
    auto = restore("deconv", DATA, psf=PSF)
    lam, eta = auto.report["lambda"], auto.report["eta"]
    stronger = restore("deconv", DATA, psf=PSF, lam=10 * lam, eta=eta)
    relaxed = restore("deconv", DATA, psf=PSF, lam=lam, eta=30 * eta)
    assert stronger.report["lambda"] == pytest.approx(10 * lam)
    assert relaxed.report["eta"] == pytest.approx(30 * eta)
    assert 1.1 * roughness(stronger.image) < roughness(auto.image) < roughness(relaxed.image) / 1.1


@pytest.mark.parametrize("eta", [1e-4, 100, 1e9])
def test_lambda_follows_a_given_eta(restore, eta):
    assert gain_db(restore("deconv", DATA, psf=PSF, eta=eta).image, DATA, TRUTH) > 2


def test_reported_values_reproduce_the_result(restore):
    auto = restore("deconv", DATA, psf=PSF)
    values = {name: auto.report[name] for name in ("lambda", "eta", "offset", "gain", "read-noise")}
    again = restore("deconv", DATA, psf=PSF, **values).image
    assert distance(again + values["offset"], auto.image) < 1e-6


def test_more_iterations_do_no_harm(restore):
    default = restore("deconv", DATA, psf=PSF)
    assert "limit" not in default.stderr
    longer = restore("deconv", DATA, psf=PSF, tolerance=0, iterations=1000)
    assert gain_db(longer.image, default.image, TRUTH) > -0.2


def test_denoising_stops_near_where_it_would_end(restore):
    truth = blobs()
    default = restore("denoise", counts(truth)).image
    longer = restore("denoise", counts(truth), tolerance=0).image
    assert abs(gain_db(longer, default, truth)) < 0.3


def test_the_iteration_limit_is_announced(restore):
    assert "limit of 2 iterations" in restore("deconv", DATA, psf=PSF, iterations=2).stderr


def test_a_given_offset_is_removed(restore):
    result = restore("deconv", DATA, psf=PSF, offset=100).image
    assert result.min() >= 0
    assert result.mean() == pytest.approx(TRUTH.mean() - 100, rel=0.03)


def test_time_points_share_their_values(restore, tmp_path):
    dim = ((DATA - 100.0) / 3 + 100).round().astype(np.uint16)
    series = restore("deconv", save(tmp_path / "t.tif", np.stack([dim, DATA, dim]), "TYX"), psf=PSF)
    assert isinstance(series.report["lambda"], float)
    assert isinstance(series.report["eta"], float)
    assert np.array_equal(series.image[0], series.image[2])
    light = series.image.mean((1, 2)) - 100
    assert light[1] / light[0] == pytest.approx(3, rel=0.03)


def test_the_voxel_size_is_kept(restore, tmp_path):
    stack = save(tmp_path / "z.tif", DATA.reshape(4, 24, 96), pixel_size=0.08, z_step=0.25)
    with tifffile.TiffFile(restore("denoise", stack).path) as file:
        assert file.series[0].axes == "ZYX"
        assert file.series[0].dtype == np.float32
        assert file.imagej_metadata["spacing"] == pytest.approx(0.25)
        assert file.pages.first.resolution == pytest.approx((12.5, 12.5))


@pytest.mark.parametrize(
    ("op", "options", "cause"),
    [
        ("deconv", {"psf": PSF * np.nan}, "PSF"),
        ("deconv", {"psf": PSF * 0}, "PSF"),
        ("deconv", {"psf": PSF, "na": 1.4}, "not both"),
        ("deconv", {"na": 1.4}, "wavelength"),
        ("deconv", {"wavelength": 520}, "needs na"),
        ("deconv", {"na": 1.4, "wavelength": 520}, "pixel-size"),
        ("deconv", {"na": 1.4, "wavelength": 520, "pixel_size": 80}, "micrometres"),
        ("denoise", {"psf": PSF}, "psf"),
        ("denoise", {"offset": 1e5}, "above nearly all"),
        ("denoise", {"eta": 0, "solver": "lbfgs"}, "eta"),
        ("denoise", {"lam": -1}, "lambda"),
        ("denoise", {"frame": "curvelet"}, "wavelet"),
        ("inpaint", {}, "mask"),
        ("inpaint", {"mask": np.ones((5, 5), np.uint8)}, "mask is 5 x 5"),
        ("inpaint", {"mask": np.ones_like(DATA)}, "every pixel"),
    ],
)
def test_refusals_name_their_cause(tmp_path, op, options, cause):
    assert cause in refusal(tmp_path, op, DATA, **options)
