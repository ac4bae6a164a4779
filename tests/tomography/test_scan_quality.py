"""Noise, rings and the prior."""

import numpy as np
import pytest
from scans import FULL_TURN, HALF_TURN, MIDDLE, PHANTOM, SIZE, error, noisy, project, truth
from scipy import ndimage

DENSE = np.arange(360) / 2


@pytest.mark.parametrize("photons", [200, 3000])
def test_photon_noise_is_measured(radon, photons):
    report = radon(noisy(project(DENSE), photons), DENSE, method="fbp", center=MIDDLE).report
    assert report["noise"] == pytest.approx(photons**-0.5, rel=0.15)
    assert report["noise-growth"] == pytest.approx(1, abs=0.25)


def test_smoothed_noise_is_not_overlooked(radon):
    angles = np.arange(720) / 4
    white = np.random.default_rng(0).normal(0, 0.2, (720, SIZE))
    sinogram = project(angles) + ndimage.gaussian_filter(white, 0.8)
    report = radon(sinogram, angles, method="fbp", center=MIDDLE).report
    assert 0.1 < report["noise"] < 0.22
    assert report["noise-growth"] < 0.25


@pytest.mark.parametrize("photons", [300, 1e4, 1e6])
def test_the_default_prior_is_near_its_best_and_beats_the_preview(radon, photons):
    sinogram = noisy(project(HALF_TURN), photons)

    def error_with(**options):
        return error(radon(sinogram, HALF_TURN, center=MIDDLE, **options).image, truth())

    default = radon(sinogram, HALF_TURN)
    reached = error(default.image, truth())
    assert reached < error_with(method="fbp") / 2
    assert reached < 1.15 * min(error_with(lam=k * default.report["lambda"]) for k in (0.4, 2.5))


def test_following_edges_brings_out_layers(radon):
    layers = PHANTOM[:1] + [(0.3, (0, y, 0), (0.5, 0.04, 1)) for y in np.linspace(-0.3, 0.3, 5)]
    sinogram = noisy(project(HALF_TURN, phantom=layers), 2000)
    followed, ignored = (
        error(radon(sinogram, HALF_TURN, edges=edges).image, truth(phantom=layers))
        for edges in ("follow", "ignore")
    )
    assert followed < ignored


@pytest.mark.parametrize("frame", ["haar", "tv", "hessian", "identity"])
def test_other_frames_beat_the_preview(radon, frame):
    sinogram = noisy(project(HALF_TURN[::3]), 2000)
    preview = radon(sinogram, HALF_TURN[::3], method="fbp", center=MIDDLE).image
    result = radon(sinogram, HALF_TURN[::3], frame=frame, center=MIDDLE).image
    assert error(result, truth()) < 0.8 * error(preview, truth())


def test_neighbouring_slices_help_each_other(radon):
    scan = noisy(project(HALF_TURN, rows=8), 300)
    joint, apart = (radon(scan, HALF_TURN, z_weight=w).image for w in ("auto", 0))
    assert error(joint, truth(8)) < 0.85 * error(apart, truth(8))


def test_stripes_leave_no_rings(radon):
    sinogram = noisy(project(FULL_TURN))
    clean = error(radon(sinogram, FULL_TURN).image, truth())
    sinogram[:, [18, 36, 37, 48]] += [0.1, -0.08, -0.08, 0.15]
    assert error(radon(sinogram, FULL_TURN, rings="keep").image, truth()) > 2 * clean
    assert error(radon(sinogram, FULL_TURN).image, truth()) < 1.4 * clean


def test_a_stuck_pixel_gets_no_weight(radon):
    sinogram = noisy(project(DENSE))
    sinogram[:, 42] = 0.2
    result = radon(sinogram, DENSE)
    assert result.report["dead-rays"] == len(DENSE)
    assert error(result.image, truth()) < 0.04


def test_a_tube_around_the_axis_is_no_ring(radon):
    tube = [(6, (0, 0, 0), (0.6, 0.6, 1)), (-6, (0, 0, 0), (0.55, 0.55, 1))]
    sinogram = noisy(project(FULL_TURN, phantom=tube))
    removed, kept = (radon(sinogram, FULL_TURN, rings=r).image for r in ("remove", "keep"))
    assert error(removed, kept) < 0.03


def test_units_and_threads_do_not_matter(radon):
    scan = noisy(project(HALF_TURN, MIDDLE + 1, rows=3))
    result = radon(scan, HALF_TURN).image
    np.testing.assert_array_equal(radon(scan, HALF_TURN, threads=3).image, result)
    assert error(radon(scan * 1e-9, HALF_TURN).image * 1e9, result) < 0.01


@pytest.mark.parametrize(("method", "left"), [("prior", 0.65), ("fbp", 0.85)])
def test_a_gain_error_on_every_column_is_repaired(radon, method, left):
    sinogram = noisy(project(DENSE), 2000)
    uneven = sinogram + np.random.default_rng(1).normal(0, 0.03, SIZE)

    def damage(**options):
        clean, ringed = (
            radon(s, DENSE, center=MIDDLE, method=method, **options) for s in (sinogram, uneven)
        )
        return error(ringed.image, clean.image)

    assert damage() < left * damage(rings="keep")


def test_fitting_offsets_does_little_harm_on_a_background_below_zero(radon):
    sinogram = noisy(project(HALF_TURN)) - np.linspace(0, 0.15, SIZE)
    removed, kept = (
        radon(sinogram, HALF_TURN, center=MIDDLE, sign="nonnegative", rings=r).image
        for r in ("remove", "keep")
    )
    assert error(removed, truth()) < 1.05 * error(kept, truth())


def test_a_thin_shell_is_neither_stripes_nor_defects(radon):
    shell = [(8, (0, 0, 0), (0.88, 0.8, 0.2)), (-5, (0, 0, 0), (0.81, 0.74, 0.17))]
    angles = HALF_TURN[::2]
    scan = noisy(project(angles, rows=14, phantom=[(d / 3, c, r) for d, c, r in shell]))
    removed, kept = (radon(scan, angles, center=MIDDLE, rings=r) for r in ("remove", "keep"))
    assert removed.report["dead-rays"] == 0
    assert error(removed.image, kept.image) < 0.03


def test_a_wire_on_the_axis_stays(radon):
    wire = [PHANTOM[0], (10, (0, 0, 0), (0.03, 0.03, 1))]
    image = radon(noisy(project(FULL_TURN, phantom=wire)), FULL_TURN).image
    assert error(image, truth(phantom=wire)) < 0.15


def test_a_flickering_pixel_gets_no_weight(radon):
    sinogram = noisy(project(DENSE))
    sinogram[:, 40] += np.random.default_rng(1).normal(0, 0.4, len(DENSE))
    assert radon(sinogram, DENSE).report["dead-rays"] == len(DENSE)


def test_the_default_frame_of_a_volume_beats_that_of_a_slice(radon):
    scan = noisy(project(HALF_TURN, rows=8), 3000)
    default, framelet = (radon(scan, HALF_TURN, frame=f) for f in ("auto", "wavelet"))
    assert default.report["frame"] == "tv"
    assert radon(scan[:, 4], HALF_TURN).report["frame"] == "wavelet"
    assert error(default.image, truth(8)) < error(framelet.image, truth(8))


def test_a_missing_wedge_is_solved_more_closely(radon):
    whole, limited = (radon(noisy(project(a)), a).report for a in (HALF_TURN, HALF_TURN[:32] - 60))
    assert limited["tolerance"] < whole["tolerance"]
