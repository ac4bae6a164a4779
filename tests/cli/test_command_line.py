"""Arguments, help and the report. hbip-probe is hbip-filter with tests/filter/probe.c as an op."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from programs import hbip_filter, run, save

ROOT = Path(__file__).parents[2]


def test_copy_keeps_pixels_and_voxel_size(tmp_path):
    image = np.random.default_rng(1).integers(0, 65536, (3, 2, 5, 7), np.uint16)
    result = run(tmp_path, "copy", save(tmp_path / "a.tif", image, pixel_size=0.08, z_step=0.2))
    assert result.image.dtype == np.float32
    np.testing.assert_array_equal(result.image, image)
    assert result.stderr == ""
    with tifffile.TiffFile(result.path) as file:
        assert file.imagej_metadata["spacing"] == pytest.approx(0.2)
        assert file.pages[0].resolution == pytest.approx((12.5, 12.5))


def test_version_matches_the_report(tmp_path, plane):
    report = run(tmp_path, "copy", plane).report
    assert (report["format"], report["op"]) == (2, "copy")
    assert hbip_filter("--version").stdout == f"hbip-filter {report['version']}\n"


def test_help_lists_ops_then_their_options(probe):
    general, own = probe("--help"), probe("--op", "probe", "-h")
    assert (general.returncode, own.returncode) == (0, 0)
    assert "Scale each channel" in general.stdout
    assert "--scale" not in general.stdout
    assert "Takes plain, fancy or broken. Default: fancy." in own.stdout
    assert "--report FILE" in own.stdout
    assert max(map(len, own.stdout.splitlines())) < 80


def test_the_options_page_is_current():
    page = subprocess.run(["hbip-reference"], capture_output=True, check=True).stdout
    stale = "run: cmake --build build --target options-page"
    assert (ROOT / "docs/options.md").read_bytes() == page, stale


@pytest.mark.parametrize(("flag", "value"), [("--negate", True), ("--negate=no", False)])
def test_a_flag_takes_no_word(tmp_path, plane, probe, flag, value):
    done = probe(flag, "in.tif", "out.tif", "--op=probe", "--report=r.json")
    assert done.returncode == 0, done.stderr
    assert json.loads((tmp_path / "r.json").read_text())["negate"] is value


def test_options_in_any_form_and_place(tmp_path, plane, probe):
    save(tmp_path / "flat.tif", np.full((1, 1), 0.5))
    words = "--scale 9 in.tif --scale=2 --tilt-angle -3 --flat flat.tif --op=probe --report r.json"
    done = probe(*words.split(), "--", "--out.tif")
    assert done.returncode == 0, done.stderr
    output = tifffile.imread(tmp_path / "--out.tif")
    np.testing.assert_array_equal(output, 2 * tifffile.imread(plane) + 0.5)
    report = json.loads((tmp_path / "r.json").read_text())
    assert (report["scale"], report["tilt-angle"]) == (2, -3)
    assert report["flat"] == str(tmp_path / "flat.tif")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "no op was given"),
        ("--op sharpen in.tif out.tif", 'not "sharpen"'),
        ("--op sharpen --help", 'not "sharpen"'),
        ("--op probe in.tif", "an input and an output"),
        ("--op probe in.tif out.tif more.tif", '"more.tif" is none'),
        ("--op probe --scael 2 in.tif out.tif", 'did you mean "scale"'),
        ("--op probe --verbose in.tif out.tif", 'no option "verbose"'),
        ("--op probe --scale 1,4 in.tif out.tif", "decimal mark"),
        ("--op probe --scale --rows 1 in.tif out.tif", "--scale needs a value"),
        ("--op probe in.tif out.tif --flat", "--flat needs a value"),
        ("--op probe --report= in.tif out.tif", "--report needs a value"),
        ("--op probe --quiet=no in.tif out.tif", "--quiet takes no value"),
        ("--op probe -scale 2 in.tif out.tif", "two hyphens"),
        ("--op probe --threads 0 in.tif out.tif", "threads must be a whole number from 1"),
    ],
)
def test_mistakes_are_named(tmp_path, plane, probe, words, cause):
    done = probe(*words.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert list(tmp_path.iterdir()) == [plane]


def test_default_threads_honour_the_environment_and_affinity(tmp_path, plane):
    def threads(**keywords):
        report = tmp_path / "r.json"
        hbip_filter("--op", "copy", "--report", report, plane, tmp_path / "out.tif", **keywords)
        return json.loads(report.read_text())["threads"]

    def pin():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    assert threads(env=os.environ | {"OMP_NUM_THREADS": "1"}) == 1
    assert threads(env=os.environ | {"OMP_NUM_THREADS": "8"}, preexec_fn=pin) == 1
