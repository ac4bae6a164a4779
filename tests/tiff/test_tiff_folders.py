"""A folder's file names give its axes."""

import numpy as np
import pytest
import tifffile
from copying import GREY, HYPER, STACK, copy, refusal


def fill(folder, files, **options):
    folder.mkdir()
    for name, pixels in files.items():
        tifffile.imwrite(folder / name, pixels, **GREY, **options)
    return folder


def test_slices_are_in_numeric_order_and_other_files_are_ignored(tmp_path):
    files = {f"day3_{4 * z + 1}.TIF": plane for z, plane in enumerate(STACK)}
    folder = fill(tmp_path / "slices", files)
    (folder / "notes.txt").write_text("Not an image.")
    (folder / "._day3_1.TIF").write_text("A resource fork.")
    result = copy(folder)
    assert result.holds(STACK)
    assert "5 files as the slices of one stack" in result.stderr


def test_compressed_files_of_one_layout_are_not_taken_for_each_other(tmp_path):
    files = {f"z{z}.tif": plane for z, plane in enumerate(STACK)}
    assert copy(fill(tmp_path / "slices", files, compression="zlib")).holds(STACK)


def test_labelled_numbers_are_axes(tmp_path):
    files = {
        f"a_z{z:02}_w{(405, 488, 640)[c]}_t{t}.tif": HYPER[t, c, z]
        for t, c, z in np.ndindex(HYPER.shape[:3])
    }
    assert copy(fill(tmp_path / "planes", files)).holds(HYPER)


def test_a_stack_for_each_channel(tmp_path):
    files = {f"C{c + 1}-cell.tif": stack for c, stack in enumerate(HYPER[0])}
    assert copy(fill(tmp_path / "stacks", files)).holds(HYPER[0])


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "no TIFF files"),
        (dict.fromkeys(["dapi_1.tif", "gfp_1.tif"], STACK[0]), "one numbered series"),
        (dict.fromkeys(["a_1_1.tif", "a_1_2.tif", "a_2_1.tif"], STACK[0]), "several numbers"),
        (dict.fromkeys(["a1.tif", "a2.tif", "a4.tif"], STACK[0]), "incomplete"),
        (dict.fromkeys(["a1.tif", "a01.tif"], STACK[0]), "the same slice"),
        (dict.fromkeys(["a1.tif", "a2.tif"], STACK), "several slices"),
        ({"a1.tif": STACK[0], "a2.tif": STACK[0, 1:]}, "a2.tif: the planes differ in size"),
    ],
)
def test_a_folder_that_is_no_single_image(tmp_path, files, cause):
    assert cause in refusal(fill(tmp_path / "folder", files))
