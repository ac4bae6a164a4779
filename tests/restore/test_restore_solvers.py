"""IAS and Newton on images, channels that share their variances, and the image of theta."""

import numpy as np
import pytest
import simulate
import tifffile
from programs import refusal, save
from scenes import blobs, counts, distance, gain_db, microscope

DATA, PSF, TRUTH = microscope(simulate.filaments, (1, 48, 48))
HOLES = (np.random.default_rng(1).random(DATA.shape) < 0.3).astype(np.uint8)
# Small enough to solve closely.
SOFT = np.outer([1, 4, 6, 4, 1], [1, 4, 6, 4, 1]) / 256
CAMERA = {"offset": 100, "gain": 2, "read_noise": 3}
TIGHT = {"tolerance": 1e-4, "iterations": 2000}
# White noise of deviation 1, and a prior that weighs each pixel by a half.
PLAIN = {"frame": "identity", "offset": 0, "gain": 0, "read_noise": 1, **TIGHT}
NOISE = np.random.default_rng(2).normal(1, 2, (3, 24, 20))


@pytest.mark.parametrize("groups", ["voxel", "none"])
@pytest.mark.parametrize(
    ("op", "given"), [("deconv", {"psf": SOFT}), ("denoise", {}), ("inpaint", {"mask": HOLES})]
)
def test_solvers_agree(restore, op, given, groups):
    options = {"lam": 0.2, "eta": 0.5, "groups": groups, **given, **CAMERA, **TIGHT}
    reference = restore(op, DATA, prior_on="intensity", **options).image
    for solver in ("ias", "newton"):
        result = restore(op, DATA, solver=solver, **options)
        assert (result.report["solver"], result.report["prior-on"]) == (solver, "intensity")
        assert distance(result.image, reference) < 3e-3


@pytest.mark.parametrize("options", [{"solver": "ias"}, {"solver": "newton"}, {"eta": 0}])
def test_tuned_defaults_restore(restore, options):
    result = restore("deconv", DATA, psf=PSF, **options)
    assert "limit" not in result.stderr
    assert gain_db(result.image, DATA, TRUTH) > 2


def test_eta_0_thresholds(restore):
    result = restore("denoise", NOISE[0], lam=3, eta=0, **PLAIN)
    assert (result.report["solver"], result.report["eta"]) == ("newton", 0)
    assert result.image == pytest.approx((NOISE[0] - 1.5).clip(0), abs=0.01)


def test_eta_0_thresholds_channels_together(restore, tmp_path):
    source = save(tmp_path / "c.tif", NOISE, "CYX")
    result = restore("denoise", source, lam=2, eta=0, groups="channels", **PLAIN).image
    length = np.linalg.norm(NOISE.clip(0), axis=0).clip(1e-9)
    assert result == pytest.approx(NOISE.clip(0) * (1 - np.sqrt(3) / length).clip(0), abs=0.01)


@pytest.mark.parametrize(
    ("options", "power"),
    [({"solver": "lbfgs"}, 2), ({"solver": "ias"}, 2), ({"prior_on": "amplitude"}, 1)],
)
def test_theta_is_the_best_variance(restore, tmp_path, options, power):
    path = tmp_path / "theta.tif"
    u = restore("denoise", NOISE[0], lam=1, eta=0.2, theta=path, **options, **PLAIN).image
    assert tifffile.imread(path) == pytest.approx(0.1 + np.sqrt(0.01 + u**power / 8), rel=1e-5)


def test_theta_lies_on_the_edges(restore, tmp_path):
    truth = np.full((40, 50), 20.0)
    truth[:, 31:] = 400
    path = tmp_path / "theta.tif"
    psf = np.outer([1, 2, 1], [1, 2, 1]) / 16
    truth[:, 30:32] = 115, 305
    restore("deconv", counts(truth), psf=psf, frame="tv", theta=path)
    theta = tifffile.imread(path)
    assert theta.shape == truth.shape
    assert (theta.argmax(axis=1) == 30).all()


@pytest.mark.parametrize(
    ("groups", "shape"), [("voxel", (2, 4)), ("none", (2, 14)), ("channels", (2, 2))]
)
def test_theta_has_a_channel_for_each_variance(restore, tmp_path, groups, shape):
    series = np.stack([[DATA, DATA.T], [DATA * 0, DATA * 0]])
    path = tmp_path / "theta.tif"
    source = save(tmp_path / "t.tif", series, "TCYX")
    restore("denoise", source, frame="haar", levels=2, groups=groups, theta=path)
    theta = tifffile.imread(path)
    assert theta.shape == shape + DATA.shape
    assert (theta[0] > 0).all()
    assert np.isnan(theta[1]).all()


@pytest.mark.parametrize("solver", ["lbfgs", "newton"])
def test_equal_channels_come_out_as_one_alone(restore, tmp_path, solver):
    options = {"psf": SOFT, "lam": 0.2, "eta": 0.5, "solver": solver, **CAMERA, **TIGHT}
    alone = restore("deconv", DATA, steering=0, **options).image
    source = save(tmp_path / "c.tif", np.stack([DATA, DATA * 0 + 100, DATA]), "CYX")
    first, blank, last = restore("deconv", source, groups="channels", **options).image
    assert max(distance(first, alone), distance(last, alone)) < 3e-3
    assert not blank.any()


@pytest.mark.parametrize("solver", ["lbfgs", "ias", "newton"])
@pytest.mark.parametrize("photons", [True, False])
def test_a_bright_channel_guides_a_dim_one(restore, tmp_path, solver, photons):
    inside = blobs() > 60
    truth = np.stack([np.where(inside, 200.0, 50), np.where(inside, 8.0, 14)])
    data = counts(truth).astype(float)
    if not photons:
        data[1] = np.random.default_rng(4).normal(truth[1], 3)
    source = save(tmp_path / "c.tif", data, "CYX")
    camera = {"offset": 0, "gain": 1, "read_noise": 0.5} if photons else {}
    options = {"frame": "tv", "solver": solver, **camera}
    apart = restore("denoise", source, **options).image
    together = restore("denoise", source, groups="channels", **options).image
    assert gain_db(together[1], apart[1], truth[1]) > 1


def test_joint_channels_keep_their_padding(restore, tmp_path):
    padded = np.pad(counts(blobs() + 100), ((0, 0), (20, 0)))
    source = save(tmp_path / "c.tif", np.stack([padded, padded[::-1]]), "CYX")
    result = restore("denoise", source, groups="channels").image
    assert not result[..., :20].any()
    assert result[..., 20:].min() > 90


def test_joint_channels_may_differ_in_their_blur(restore, tmp_path):
    narrow = counts(TRUTH)
    source = save(tmp_path / "c.tif", np.stack([DATA, narrow]), "CYX")
    psfs = save(tmp_path / "psfs.tif", np.stack([PSF, (PSF.max() == PSF) * 1.0]), "CYX")
    result = restore("deconv", source, psf=psfs, groups="channels").image
    assert gain_db(result[0], DATA, TRUTH) > 2
    assert gain_db(result[1], narrow, TRUTH) > 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"solver": "ias", "eta": 0}, "newton also takes 0"),
        ({"solver": "ias", "prior_on": "amplitude"}, "intensity"),
        ({"solver": "newton", "lam": 0}, "lambda above 0"),
    ],
)
def test_refusals_name_their_cause(tmp_path, options, cause):
    assert cause in refusal(tmp_path, "denoise", DATA, **options)
