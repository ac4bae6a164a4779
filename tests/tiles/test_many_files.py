"""Several inputs in one call."""

import json

import numpy as np
import pytest
import tifffile
from programs import save
from scenes import blobs, counts


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "sub").mkdir()
    for name, brightness in [("blank", 0), ("a", 1), ("b", 6), ("sub/a", 2), ("sub/c", 2)]:
        save(tmp_path / f"{name}.tif", counts(brightness * blobs((48, 48))))
    save(tmp_path / "two.tif", np.ones((2, 8, 8)), "CYX")
    (tmp_path / "sub" / "b.tif").symlink_to("../a.tif")
    (tmp_path / "text.tif").write_text("not an image")
    return tmp_path


def test_all_share_the_values_of_the_first_that_is_not_blank(folder, call):
    assert call("--op denoise --report all.json blank.tif a.tif b.tif out/").returncode == 0
    call("--op denoise --report a.json a.tif a1.tif")
    call("--settings a.json b.tif b1.tif")
    for batch, alone in [("out/a.tif", "a1.tif"), ("out/b.tif", "b1.tif")]:
        assert np.array_equal(tifffile.imread(folder / batch), tifffile.imread(folder / alone))
    shared, first = (json.loads((folder / name).read_text()) for name in ["all.json", "a.json"])
    assert shared["lambda"] == first["lambda"]


def test_copies_need_nothing_in_common(folder, call):
    assert call("--op copy a.tif two.tif out/").returncode == 0
    assert tifffile.imread(folder / "out" / "two.tif").shape == (2, 8, 8)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("a.tif blank.tif b.tif", '"b.tif" is none'),
        ("sub/c.tif a.tif .", "would overwrite the input"),
        ("b.tif a.tif sub", "would overwrite the input"),
        ("a.tif sub/a.tif out/", "would both be written"),
        ("--report b.tif a.tif b.tif out/", "report would overwrite the input"),
        ("--report out/b.tif a.tif b.tif out/", "report would overwrite the output"),
        ("--mask sub/a.tif blank.tif a.tif sub", "would overwrite the mask"),
        ("--theta t.tif a.tif b.tif out/", "only one input"),
        ("a.tif text.tif out/", "text.tif"),
        ("a.tif two.tif out/", "cannot share values"),
    ],
)
def test_refusals_come_before_the_first_solve(folder, call, words, cause):
    before = contents(folder)
    done = call(f"--op denoise {words}")
    assert done.returncode > 0
    assert cause in done.stderr
    assert contents(folder) == before
