"""--memory bounds the process, and tiles give what the whole image gives."""

import re

import numpy as np
import pytest
import tifffile
from limits import least_memory, unsanitized
from measure import run as measured
from programs import refusal, save
from scenes import blobs, counts, distance, gaussian

PSF = gaussian((15, 15), (7, 7), 1.6)
FIXED = {"lam": 0.1, "eta": 0.3, "offset": 0, "gain": 1, "read_noise": 1}


def test_tiles_leave_no_seams(tmp_path, restore):
    image = counts(blobs((701, 803)))
    options = FIXED | {"psf": PSF, "tolerance": 0.05}
    whole = restore("deconv", image, **options)
    memory = least_memory(tmp_path, "deconv", image, **options)
    tiled = restore("deconv", image, memory=f"{memory}M", **options)
    assert len(tiled.report["solves"]) > 1 == len(whole.report["solves"])
    assert distance(tiled.image, whole.image) < 0.01
    tiles = tiled.report["tiles"]
    for size, overlap in (("width", "overlap-x"), ("height", "overlap-y")):
        assert tiles[overlap] == 0 or (tiles[size] - 2 * tiles[overlap]) % 8 == 0
    pace = tiled.report["each-tile"]["iterations"]
    assert {solve["iterations"] for solve in tiled.report["solves"]} == {pace}
    for axis in (0, 1):
        lines = np.sqrt(((tiled.image - whole.image) ** 2).mean(axis))
        assert lines.max() < 0.02 * np.sqrt((whole.image**2).mean())
    refused = refusal(tmp_path, "deconv", image, memory=f"{memory - 1}M", **options)
    assert f"at least {memory}M" in refused


def test_tiles_follow_masks_channels_and_time_points(tmp_path, restore):
    plane = blobs((150, 3600))
    image = counts(np.array([[plane, 0 * plane], [3 * plane, 0 * plane + 5]]))
    mask = np.zeros(plane.shape, np.uint8)
    mask[70:73] = 1
    image[:, 0, 70:73] = 60000
    source = save(tmp_path / "series.tif", image, "TCYX")
    options = FIXED | {"mask": mask, "iterations": 8}
    memory = least_memory(tmp_path, "inpaint", source, **options)
    tiled = restore("inpaint", source, memory=f"{memory}M", **options)
    assert tiled.report["tiles"]["width"] < 3600
    assert {(s["frame"], s["channel"]) for s in tiled.report["solves"]} == {(0, 0), (1, 0), (1, 1)}
    assert distance(tiled.image[:, 0], [plane, 3 * plane]) < 0.15
    assert not tiled.image[0, 1].any()
    assert tiled.image[1, 1].mean() == pytest.approx(5, rel=0.05)


def test_bad_pixels_in_overlaps_are_counted_once(tmp_path, restore):
    image = counts(blobs((701, 803)))
    image[np.arange(5, 700, 7), np.arange(5, 700, 7)] = 4095
    options = FIXED | {"psf": PSF, "saturation": 4095, "iterations": 1}
    memory = least_memory(tmp_path, "deconv", image, **options)
    tiled = restore("deconv", image, memory=f"{memory}M", save_psf=tmp_path / "p.tif", **options)
    assert tiled.report["saturated-pixels"] == 100
    assert re.findall(r"saturated at 4095 count as missing: (\d+)", tiled.stderr) == ["100"]
    assert tifffile.imread(tmp_path / "p.tif").max() == pytest.approx(PSF.max(), rel=0.01)


def test_theta_names_the_memory_that_it_needs(tmp_path, restore):
    image, options = counts(blobs((300, 300))), FIXED | {"theta": tmp_path / "theta.tif"}
    memory = least_memory(tmp_path, "denoise", image, **options)
    restore("denoise", image, memory=f"{memory}M", iterations=1, **options)
    assert tifffile.imread(tmp_path / "theta.tif").shape == image.shape


@unsanitized
@pytest.mark.parametrize(
    ("op", "shape", "options"),
    [
        ("deconv", (30, 130, 330), {"na": 1.2, "wavelength": 600, "modality": "confocal"}),
        ("deconv", (8, 100, 600), {"na": 1.2, "wavelength": 600, "modality": "widefield"}),
        ("denoise", (60, 110, 110), {"levels": 2}),
        ("denoise", (400, 400), {"solver": "ias"}),
    ],
)
def test_the_least_memory_holds(tmp_path, op, shape, options):
    image = counts(np.broadcast_to(blobs(shape[-2:]), shape))
    source = save(tmp_path / "big.tif", image, pixel_size=0.15, z_step=0.4)
    options = options | {"lambda": 0.1, "eta": 0.3, "iterations": 3}
    memory = least_memory(tmp_path, op, source, **options)
    words = [f"--{key}={value}" for key, value in options.items()]
    cost = measured(
        "hbip-filter", "--op", op, f"--memory={memory}M", *words, source, tmp_path / "o.tif"
    )
    assert cost.megabytes < memory


@unsanitized
def test_a_copy_streams(tmp_path):
    image = np.random.default_rng(1).integers(0, 65536, (2, 3, 2, 701, 1003), np.uint16)
    source, output = save(tmp_path / "in.tif", image, "TZCYX"), tmp_path / "out.tif"
    assert measured("hbip-filter", "--op", "copy", "--memory", "16M", source, output).megabytes < 16
    assert np.array_equal(tifffile.imread(output), image)
