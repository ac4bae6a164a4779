"""Arrays in, arrays out."""

import logging
import tracemalloc

import hbip
import numpy as np
import programs
import pytest
from numpy.testing import assert_array_equal


def test_deconvolution_gives_the_command_lines_pixels(tmp_path, scene, psf):
    image = scene(40, 48)
    expected = programs.run(tmp_path, "deconv", image, psf=psf)
    result = hbip.deconvolve(image, psf, full_output=True)
    assert result.array.dtype == np.float32
    assert_array_equal(result.array, expected.image)
    assert result.report["lambda"] == expected.report["lambda"]


def test_optics_by_channel_give_the_command_lines_pixels(tmp_path, scene, quick):
    image = scene(5, 2, 24, 28)
    optics = {"na": 0.8, "pixel_size": 0.2, "z_step": 1, "modality": "confocal", **quick}
    expected = programs.run(tmp_path, "deconv", image, wavelength="520,610", **optics)
    result = hbip.deconvolve(image, axes="ZCYX", wavelength=[520, 610], **optics)
    assert_array_equal(result, expected.image)


def test_reconstruction_gives_the_command_lines_pixels(tmp_path):
    angles = np.arange(24) * 7.5
    t = np.arange(32) - 15.5 - 4 * np.cos(np.radians(angles))[:, None]
    sinogram = 0.1 * np.sqrt(np.maximum(64 - t**2, 0))
    options = {"center": 15.5, "lam": 1, "iterations": 5, "size": 20}
    expected = programs.run(tmp_path, "radon", sinogram, angles="0:172.5:24", **options)
    assert_array_equal(hbip.reconstruct(sinogram, angles, **options), expected.image)
    stack = np.stack([sinogram] * 3, axis=1)
    assert hbip.reconstruct(stack, angles, **options).shape == (3, 20, 20)


@pytest.mark.parametrize("dtype", ["u1", "i8", ">u2", "f2", ">f4", "f8", "g"])
def test_any_real_type(scene, quick, dtype):
    image = scene(20, 24)
    assert_array_equal(hbip.denoise(image.astype(dtype), **quick), hbip.denoise(image, **quick))


def test_any_layout(scene, quick):
    image = scene(20, 24).astype(np.float32)
    unaligned = np.frombuffer(b"." + image.tobytes(), np.float32, offset=1).reshape(image.shape)
    backwards = image[::-1].copy()[::-1]
    for other in np.asfortranarray(image), backwards, unaligned, image.tolist():
        assert_array_equal(hbip.denoise(other, **quick), hbip.denoise(image, **quick))


@pytest.mark.parametrize(("dtype", "copies"), [(np.float32, 0), (np.float64, 1)])
def test_no_needless_copy(dtype, copies):
    image = np.ones((1000, 1000), dtype)
    tracemalloc.start()
    result = hbip.run("copy", image)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert round(peak / result.nbytes) == copies


def test_a_view_outlives_the_result(scene):
    image = scene(300, 300)
    row = hbip.run("copy", image)[7]
    hbip.run("copy", 0 * image)
    assert_array_equal(row, image[7])


@pytest.mark.parametrize("axes", ["CYX", "TYX", "YXC", "xty"])
def test_channels_and_time_are_never_depth(scene, psf, quick, axes):
    planes = scene(2, 20, 24)
    order = ["0YX".index(axis) if axis in "YX" else 0 for axis in axes.upper()]
    lopsided = np.roll(psf, 1, axis=0)
    own_psf = lopsided if order.index(1) < order.index(2) else lopsided.T
    result = hbip.deconvolve(planes.transpose(order), own_psf, axes=axes, **quick)
    first = result.transpose(np.argsort(order))[0]
    planes[1] = planes[1, ::-1]
    assert_array_equal(first, hbip.deconvolve(planes, lopsided, axes="TYX", **quick)[0])


def test_masks_nan_and_masked_arrays_agree(scene, quick):
    image = scene(20, 24)
    mask = image % 7 == 0
    expected = hbip.inpaint(np.where(mask, np.nan, image), **quick)
    assert_array_equal(hbip.inpaint(image, mask, **quick), expected)
    assert_array_equal(hbip.inpaint(np.ma.array(image, mask=mask), **quick), expected)


def test_an_image_carries_its_voxel_size(scene, quick):
    image = hbip.Image(scene(5, 20, 24), pixel_size=0.1, z_step=0.3)
    report = hbip.denoise(image, full_output=True, **quick).report
    assert (report["pixel-size"], report["z-step"]) == (0.1, 0.3)


def test_further_outputs(scene, psf, quick):
    image = scene(20, 24)
    result = hbip.deconvolve(image, psf, theta=True, save_psf=True, full_output=True, **quick)
    assert result.outputs["theta"].shape == image.shape
    assert result.outputs["save_psf"].sum() == pytest.approx(1, rel=1e-4)


def test_settings_carry_over_from_the_command_line(tmp_path, scene, psf):
    image = scene(24, 28)
    first = programs.run(tmp_path, "deconv", image, psf=psf)
    saved = (tmp_path / "report.json").rename(tmp_path / "settings.json")
    expected = programs.run(tmp_path, "deconv", 3 * image, psf=psf, settings=saved)
    assert_array_equal(hbip.deconvolve(3 * image, psf, settings=saved), expected.image)
    report = hbip.deconvolve(3 * image, psf, settings=first.report, eta=7, full_output=True).report
    assert (report["gain"], report["eta"]) == (first.report["gain"], 7)


def test_notices_are_logged(scene, quick, caplog):
    image = scene(20, 24).astype(float)
    image[3, 4] = np.inf
    report = hbip.denoise(image, full_output=True, **quick).report
    assert report["notices"]
    assert caplog.record_tuples == [("hbip", logging.WARNING, n) for n in report["notices"]]


@pytest.mark.parametrize(
    ("image", "keywords", "exception", "message"),
    [
        (np.ones((9, 9)), {"zstep": 1}, TypeError, 'did you mean "z_step"'),
        (np.ones((9, 9)), {"lambda_": 1}, TypeError, 'did you mean "lam"'),
        (np.ones((9, 9)), {"levels": 1.5}, ValueError, "levels must be a whole number"),
        (np.ones((9, 9)), {"lam": [1, 2]}, ValueError, "lam cannot have the shape"),
        (np.ones((9, 9)), {"frame": "curvelet"}, ValueError, "frame must be"),
        (np.ones((9, 9)), {"mask": "mask.tif"}, TypeError, "mask must hold real numbers"),
        (np.ones((9, 9)), {"theta": True}, ValueError, "theta needs full_output"),
        (np.ones((9, 9)), {"axes": "YY"}, ValueError, "2 different letters"),
        (np.ones((9, 9), complex), {}, TypeError, "real numbers"),
        (np.ones((9, 9, 3)), {}, ValueError, "ambiguous.*YXC"),
        (np.ones((2, 5, 9, 9)), {}, ValueError, "ambiguous"),
        (np.ones((0, 9)), {}, ValueError, "no pixels"),
        (3.0, {}, ValueError, "shape"),
    ],
)
def test_refusals_name_their_cause(image, keywords, exception, message):
    with pytest.raises(exception, match=message):
        hbip.denoise(image, **keywords)
