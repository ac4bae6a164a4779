"""An output is whole or absent, wherever it goes."""

import os
import stat
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import programs
import pytest
import tifffile
from copying import GREY, STACK, copy, write_pages


@pytest.fixture
def write(path):
    write_pages(path, STACK)
    return lambda *words, **options: programs.hbip_filter("--op", "copy", path, *words, **options)


def test_missing_values_are_kept_and_lie_outside_the_display_range(path):
    data = STACK.astype(np.float32) - 0.5
    data[1, 2, :3] = np.nan, np.inf, -np.inf
    tifffile.imwrite(path, data, **GREY)
    result = copy(path)
    assert result.holds(data)
    assert (result.metadata["min"], result.metadata["max"]) == (-0.5, 126.5)


def test_an_unknown_z_step_stays_unknown(path):
    write_pages(path, STACK, resolution=(1e5, 1e5), resolutionunit="centimeter")
    copy(path)
    path.with_name("out.tif").replace(path)
    assert copy(path).voxel == pytest.approx((0.1, 0.1, None))


def test_uint16_rounds_without_a_word(path, write):
    tifffile.imwrite(path, (STACK * 516 + np.float32(0.4) * (-1.0) ** STACK).astype("f4"), **GREY)
    output = path.with_name("out.tif")
    done = write(output, "--type", "uint16")
    assert (done.returncode, done.stderr) == (0, "")
    assert tifffile.imread(output).dtype == np.uint16
    assert np.array_equal(tifffile.imread(output), STACK * 516)


@pytest.mark.parametrize(
    ("values", "stored", "warning"),
    [
        ([-3, 70000, np.inf, 65535.4], [0, 65535, 65535, 65535], "clipped 3 of 4 pixels"),
        ([np.nan, 1, 2, 3], [0, 1, 2, 3], "1 missing pixels as 0"),
        ([0.1, 0.4, 0.6, 1], [0, 0, 1, 1], "few grey levels"),
    ],
)
def test_uint16_loses_nothing_silently_even_when_quiet(path, write, values, stored, warning):
    tifffile.imwrite(path, np.float32([values]), **GREY)
    output = path.with_name("out.ome.tif")
    assert warning in write(output, "--type", "uint16", "--quiet").stderr
    assert tifffile.imread(output).ravel().tolist() == stored


def test_an_unknown_type_is_refused(path):
    assert "float32 or uint16" in programs.refusal(path.parent, "copy", STACK, type="uint8")


def test_permissions_follow_the_umask_or_the_earlier_output(tmp_path, write):
    output = tmp_path / "out.tif"
    for umask in (0o027, 0o000):
        assert write(output, umask=umask).returncode == 0
        assert stat.S_IMODE(output.stat().st_mode) == 0o640


def test_a_link_is_followed(tmp_path, write):
    (tmp_path / "store").mkdir()
    link = tmp_path / "out.tif"
    link.symlink_to("store/target.tif")
    for _ in ("dangling", "existing"):
        assert write(link).returncode == 0
        assert link.is_symlink()
        assert np.array_equal(tifffile.imread(tmp_path / "store/target.tif"), STACK)


def test_a_pipe_is_fed_and_not_replaced(tmp_path, write):
    pipe, plain = tmp_path / "pipe.tif", tmp_path / "plain.tif"
    os.mkfifo(pipe)
    with ThreadPoolExecutor() as pool:
        holder = os.open(pipe, os.O_RDWR)  # Lets the reader start and finish in any case.
        with pipe.open("rb") as stream:
            received = pool.submit(stream.read)
            done = write(pipe)
            os.close(holder)
            content = received.result()
    assert done.returncode == write(plain).returncode == 0
    assert pipe.is_fifo()
    assert content == plain.read_bytes()


@pytest.mark.parametrize(("name", "cause"), [("no/out.tif", "does not exist"), (".", "a folder")])
def test_an_unusable_destination(tmp_path, write, name, cause):
    done = write(tmp_path / name)
    assert done.returncode > 0
    assert cause in done.stderr
