"""Whatever ends a run, the input and every earlier output stay whole, and nothing is left over."""

import contextlib
import os
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
import programs
import pytest
import tifffile
from copying import GREY

MEGABYTE = 1 << 20
LARGE = np.broadcast_to(np.arange(1024, dtype=np.uint16), (16, 1024, 1024))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(params=["out.tif", "out.ome.tif"])
def output(request, tmp_path):
    for name in (request.param, "report.json"):
        (tmp_path / name).write_text("earlier")
    return tmp_path / request.param


def words(output, pixels, op="copy"):
    source = output.with_name("in.tif")
    tifffile.imwrite(source, pixels, **GREY)
    return ["--op", op, "--report", output.with_name("report.json"), source, output]


def limited(kind, size):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (size, size))}


def is_writing_image(process):
    """Whether it holds a large file open that has no name, or only a draft's."""
    with contextlib.suppress(OSError):
        for link in Path(f"/proc/{process.pid}/fd").iterdir():
            if (
                os.readlink(link).endswith(("(deleted)", ".part"))
                and link.stat().st_size > MEGABYTE
            ):
                return True
    return False


def catches(process, number):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("SigCgt:")[1].split()[0], 16) >> (number - 1) & 1


@contextlib.contextmanager
def started(command, until):
    def from_a_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(["hbip-filter", *command], preexec_fn=from_a_terminal) as process:
        while not until(process):
            assert process.poll() is None, "it ended too soon"
        yield process


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_during_the_run(output, number):
    command = words(output, np.random.default_rng(1).poisson(50, (32, 256, 256)), "denoise")
    before = contents(output.parent)
    with started(command, until=lambda process: catches(process, signal.SIGTERM)) as process:
        process.send_signal(number)
    assert process.returncode == -number
    assert contents(output.parent) == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_signal_during_the_write(output, number):
    command = words(output, LARGE)
    with started(command, until=is_writing_image) as process:
        process.send_signal(number)
    if output.read_bytes() != b"earlier":  # The signal may come late.
        assert np.array_equal(tifffile.imread(output), LARGE)
    else:
        assert process.returncode == -number
    assert np.array_equal(tifffile.imread(output.with_name("in.tif")), LARGE)
    assert len(list(output.parent.glob("[!.]*"))) == 3


def test_a_full_disk(output):
    """There is room for the report, which must be taken back."""
    command = words(output, LARGE[:2, :100, :100])
    before = contents(output.parent)
    done = programs.hbip_filter(*command, **limited(resource.RLIMIT_FSIZE, 20_000))
    assert done.returncode == 1
    assert "File too large" in done.stderr
    assert contents(output.parent) == before


@pytest.mark.skipif(os.environ.get("SANITIZED") == "1", reason="the sanitizer needs terabytes")
def test_a_failed_allocation(output):
    """First the output has no room, and then not even the input. Only --theta keeps it whole."""
    command = words(output, LARGE[:8], "denoise")
    command += ["--threads=1", "--theta", output.with_name("theta.tif")]
    before = contents(output.parent)
    idle = next(
        size
        for size in range(32 * MEGABYTE, 4096 * MEGABYTE, 16 * MEGABYTE)
        if programs.hbip_filter("--version", **limited(resource.RLIMIT_AS, size)).returncode == 0
    )
    for spare in (40 * MEGABYTE, 8 * MEGABYTE):  # Each image takes 32.
        done = programs.hbip_filter(*command, **limited(resource.RLIMIT_AS, idle + spare))
        assert done.returncode == 1
        assert "memory" in done.stderr
        assert contents(output.parent) == before
