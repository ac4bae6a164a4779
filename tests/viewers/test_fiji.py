"""The macros in ImageJ itself, under Xvfb. CTest sets JAVA, CLASSPATH and IMAGEJ_HOME."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import programs
import pytest
import tifffile

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
TITLE = 'é $(a) `b` "c" [d]; --e'
MOVIE = np.arange(720, dtype=np.uint16).reshape(2, 4, 3, 5, 6)


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    """The folder of one ImageJ run, since starting ImageJ takes longer than all that it does."""
    folder = tmp_path_factory.mktemp("imagej")
    for name in ("in", "out", "temp $x 'é'"):
        (folder / name).mkdir()
    cells = tifffile.imread(ROOT / "data/cells.tif")[8:16, 40:88, 40:96]
    programs.save(folder / "in/cells.tif", cells, "ZYX", pixel_size=0.08, z_step=0.25)
    z, y, x = np.ogrid[-2:3, -4:5, -4:5]
    programs.save(folder / "psf.tif", np.exp(-(x**2 + y**2) / 4 - z**2), "ZYX")
    programs.save(folder / "movie.tif", MOVIE, "TZCYX")
    properties = {
        "plugins.dir": os.environ["IMAGEJ_HOME"],
        "user.home": folder,
        "java.io.tmpdir": folder / "temp $x 'é'",
    }
    java = [os.environ["JAVA"], "-XX:TieredStopAtLevel=1"]
    java += [f"-D{name}={value}" for name, value in properties.items()]
    display = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1400x1000x24"]
    command = [*display, *java, HERE / "Session.java", ROOT / "examples/fiji/deconvolve_folder.ijm"]
    environment = {**os.environ, "LC_ALL": "C.UTF-8"}
    subprocess.run(command, cwd=folder, env=environment, check=True, timeout=200)
    return folder


def text(seen, name):
    return (seen / f"{name}.txt").read_text(encoding="utf-8")


def test_the_dialog_gives_the_pixels_of_the_command_line(seen, tmp_path):
    options = {"psf": seen / "psf.tif", "offset": 0, "frame": "hessian", "keep_saturated": "yes"}
    expected = programs.run(tmp_path, "deconv", seen / "in/cells.tif", **options)
    assert np.array_equal(tifffile.imread(seen / "dialog.tif"), expected.image)
    assert json.loads(text(seen, "report"))["keep-saturated"] == expected.report["keep-saturated"]


def test_the_result_is_calibrated(seen):
    with tifffile.TiffFile(seen / "dialog.tif") as result:
        assert result.imagej_metadata["spacing"] == pytest.approx(0.25)
        assert result.imagej_metadata["unit"] == "micron"
        assert result.pages[0].resolution == pytest.approx((12.5, 12.5))


def test_a_hyperstack_keeps_its_axes_in_batch_mode(seen):
    assert np.array_equal(tifffile.imread(seen / "movie-copy.tif"), MOVIE)


def test_titles_stay_text_and_the_input_stays_as_it_was(seen):
    titles = [f"psf {TITLE}", TITLE, f"{TITLE}-theta", f"{TITLE}-deconv"]
    assert text(seen, "titles").splitlines() == titles
    assert text(seen, "source") == "true 10"  # Still unsaved, and with its selection.


def test_the_dialog_fits_a_laptop(seen):
    width, height = map(int, text(seen, "dialog-size").split())
    assert width <= 1280
    assert height <= 900


def test_an_error_is_shown_and_opens_nothing(seen):
    assert "na must be" in text(seen, "error")
    assert text(seen, "after-error") == "cells.tif"


def test_escape_ends_the_run_and_the_calling_macro(seen):
    assert text(seen, "status").endswith("(Esc cancels)")
    assert text(seen, "after-escape") == "cells.tif"


def test_the_example_and_its_notices(seen, tmp_path):
    expected = programs.run(tmp_path, "deconv", seen / "in/cells.tif", na=1.4, wavelength=520)
    assert np.array_equal(tifffile.imread(seen / "out/cells.tif"), expected.image)
    assert expected.report["notices"]
    notices = [f"hbip, cells: {notice}" for notice in expected.report["notices"]]
    assert text(seen, "log").splitlines()[-len(notices) :] == notices
    assert "left out" not in text(seen, "log")
