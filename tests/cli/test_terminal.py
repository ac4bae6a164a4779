"""Notices, the progress bar and interrupts."""

import os
import pty
import signal
import subprocess

import pytest

COMMAND = ["hbip-probe", "--op", "probe", "in.tif", "out.tif"]
NOTICE = "hbip-filter: note: assumed the scale\n"
pytestmark = pytest.mark.usefixtures("plane")


def shown_on_a_terminal(folder, *options):
    ours, theirs = pty.openpty()
    with open(ours, "rb", buffering=0) as screen, open(theirs, "wb", buffering=0) as terminal:
        subprocess.run([*COMMAND, *options], cwd=folder, stderr=terminal, check=True)
        terminal.write(b"$")
        shown = b""
        while not shown.endswith(b"$"):
            shown += screen.read(4096)
    return shown[:-1].decode()


def test_a_pipe_gets_notices_and_no_bar(probe):
    assert probe(*COMMAND[1:]).stderr == NOTICE


def test_a_terminal_gets_a_bar_that_is_wiped(tmp_path):
    *_, bar, wipe, rest = shown_on_a_terminal(tmp_path).split("\r")
    assert bar.endswith("#] 100% scaling")
    assert (wipe, rest) == (" " * len(bar), "")


def test_quiet_shows_only_errors(tmp_path, probe):
    assert shown_on_a_terminal(tmp_path, "--quiet") == ""
    failed = probe(*COMMAND[1:], "--quiet", "--mode", "broken")
    assert failed.stderr == "hbip-filter: it broke down\n"


def signal_during_run(folder, number, disposition, pause):
    with subprocess.Popen(
        [*COMMAND, "--report", "r.json", "--pause", str(pause)],
        cwd=folder,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(number, disposition),
    ) as process:
        assert os.read(process.stderr.fileno(), 4096).decode() == NOTICE
        process.send_signal(number)
        return process.communicate(timeout=20)[1], process.returncode


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_does_not_wait_for_the_solver(tmp_path, plane, number):
    ending = signal_during_run(tmp_path, number, signal.SIG_DFL, pause=60)
    assert ending == ("hbip-filter: cancelled\n", -number)
    assert list(tmp_path.iterdir()) == [plane]


def test_nohup_is_honoured(tmp_path):
    assert signal_during_run(tmp_path, signal.SIGHUP, signal.SIG_IGN, pause=0.3) == ("", 0)
    assert (tmp_path / "out.tif").exists()
