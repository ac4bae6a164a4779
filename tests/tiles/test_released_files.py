"""What hbip 0.1.0 wrote still opens and applies. That release made every file in the folder: from
simulated inputs, and for each operation a report and its result. Never make them anew."""

import json
from pathlib import Path

import numpy as np
import pytest
import tifffile
from programs import hbip_filter, run

RELEASE = Path(__file__).parent / "release-0.1.0"
CAMERA_AND_PRIOR = ["offset", "gain", "read-noise", "lambda", "eta", "frame", "solver"]


@pytest.mark.parametrize("name", ["cells.ome.tif", "deconv.tif"])
def test_an_image_keeps_its_pixels_axes_names_and_pixel_size(tmp_path, name):
    output = tmp_path / "out.ome.tif"
    done = hbip_filter("--op=copy", RELEASE / name, output)
    assert (done.returncode, done.stderr) == (0, "")
    with tifffile.TiffFile(output) as file:
        np.testing.assert_array_equal(file.asarray(), tifffile.imread(RELEASE / name))
        assert file.series[0].axes == "CYX"
        pixels = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]["Pixels"]
    assert [channel["Name"] for channel in pixels["Channel"]] == ["DAPI", "\u03b1-tubulin"]
    assert pixels["PhysicalSizeX"] == pytest.approx(0.08)


@pytest.mark.parametrize(
    ("op", "source", "keys"),
    [
        ("deconv", "cells.ome.tif", [*CAMERA_AND_PRIOR, "na", "wavelength", "modality"]),
        ("denoise", "cells.ome.tif", CAMERA_AND_PRIOR),
        ("radon", "sinogram.tif", ["angles", "lambda", "eta", "frame", "geometry"]),
    ],
)
def test_a_report_gives_its_values_and_much_the_same_image(tmp_path, op, source, keys):
    settings = RELEASE / f"{op}.json"
    result = run(tmp_path, op, RELEASE / source, settings=settings, threads=1)
    saved = json.loads(settings.read_text())
    assert {key: result.report[key] for key in keys} == {key: saved[key] for key in keys}
    earlier = tifffile.imread(RELEASE / f"{op}.tif")
    assert np.sqrt(np.mean((result.image - earlier) ** 2)) < 0.15 * earlier.std()
