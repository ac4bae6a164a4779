"""No input is overwritten, and a failure leaves the folder as it was."""

import json
import os
import resource
import shutil
import subprocess

import pytest


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def folder(tmp_path, plane):
    (tmp_path / "planes").mkdir()
    for name in ["flat", "flat.tif", "earlier.tif", "planes/z1.tif", "planes/z2.tif"]:
        shutil.copy(plane, tmp_path / name)
    (tmp_path / "hard.tif").hardlink_to(plane)
    (tmp_path / "soft.tif").symlink_to("in.tif")
    (tmp_path / "dangling.json").symlink_to("out.tif")
    (tmp_path / "text.tif").write_text("not an image")
    return tmp_path


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("in.tif in.tif", "output would overwrite the input"),
        ("in.tif planes/../in.tif", "output would overwrite the input"),
        ("in.tif hard.tif", "output would overwrite the input"),
        ("in.tif soft.tif", "output would overwrite the input"),
        ("soft.tif in.tif", "output would overwrite the input"),
        ("planes planes/z2.tif", "output would overwrite part of the input"),
        ("--flat flat.tif in.tif flat.tif", "output would overwrite the flat"),
        ("--flat flat --report flat in.tif out.tif", "report would overwrite the flat"),
        ("--report hard.tif in.tif out.tif", "report would overwrite the input"),
        ("--report ./out.tif in.tif out.tif", "report would overwrite the output"),
        ("--report dangling.json in.tif out.tif", "report would overwrite the output"),
        ("--report earlier.tif flat.tif in.tif out/", "would replace the image earlier.tif"),
        ("absent.tif out.tif", "absent.tif"),
        ("text.tif out.tif", "text.tif"),
        ("--flat absent.tif in.tif out.tif", "absent.tif"),
        ("--mode broken --report r.json in.tif earlier.tif", "it broke down"),
        # The run would fail too, so these show that the paths are checked first.
        ("--mode broken in.tif absent/out.tif", "absent/out.tif"),
        ("--mode broken in.tif planes", "planes"),
        ("--mode broken --report absent/r.json in.tif out.tif", "absent/r.json"),
    ],
)
def test_a_failure_changes_nothing(folder, probe, words, cause):
    before = contents(folder)
    done = probe("--op", "probe", *words.split())
    assert done.returncode == 1
    assert cause in done.stderr.splitlines()[-1]
    assert contents(folder) == before


def test_a_failed_write_withdraws_the_report(folder, probe):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    before = contents(folder)
    words = ["--op", "probe", "--report", "r.json", "in.tif", "earlier.tif"]
    done = probe(*words, preexec_fn=limit_file_size)
    assert done.returncode == 1
    assert "earlier.tif" in done.stderr
    assert contents(folder) == before


@pytest.mark.parametrize("mode", ["a", "r+"])
def test_a_report_to_stdout_joins_a_log_and_does_not_replace_it(tmp_path, plane, mode):
    log = tmp_path / "job.log"
    log.touch()
    with log.open(mode) as stream:
        print("before", file=stream, flush=True)
        words = ["hbip-filter", "--op=copy", "--report=/dev/stdout", plane, tmp_path / "out.tif"]
        subprocess.run(words, stdout=stream, check=True)
        os.write(stream.fileno(), b"after\n")
    first, *report, last = log.read_text().splitlines()
    assert (first, json.loads("".join(report))["op"], last) == ("before", "copy", "after")


def test_a_replaced_output_keeps_its_group(folder, probe):
    groups = {12345} if os.geteuid() == 0 else set(os.getgroups()) - {os.getegid()}
    if not groups:
        pytest.skip("this user has only one group")
    earlier = folder / "earlier.tif"
    os.chown(earlier, -1, min(groups))
    earlier.chmod(0o660)
    assert probe("--op=probe", "in.tif", "earlier.tif").returncode == 0
    assert (earlier.stat().st_gid, earlier.stat().st_mode & 0o777) == (min(groups), 0o660)
