"""Progress, interruption, threads and processes."""

import multiprocessing
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import hbip
import numpy as np
import pytest
from numpy.testing import assert_array_equal


@pytest.fixture
def endless(scene, psf, quick):
    options = quick | {"iterations": 10**6, "tolerance": 0, "eta": 1e-6, "lam": 1e-3}
    return partial(hbip.deconvolve, scene(400, 400), psf, **options)


def running():
    return [thread for thread in threading.enumerate() if thread.name == "hbip"]


def test_progress_comes_on_the_callers_thread_while_the_run_goes_on(endless):
    """So the run holds no lock of Python's."""
    calls = []

    def listen(stage, fraction):
        calls.append((threading.current_thread(), len(running()), bool(stage), 0 <= fraction <= 1))
        return len(calls) == 3

    with pytest.raises(hbip.Cancelled):
        endless(progress=listen)
    assert calls == [(threading.current_thread(), 1, True, True)] * 3
    assert not running()


def test_an_exception_in_progress_comes_back(endless):
    with pytest.raises(ZeroDivisionError):
        endless(progress=lambda stage, fraction: 1 / 0)


def test_a_bar_only_on_request(scene, quick, capsys):
    hbip.denoise(scene(20, 24), **quick)
    assert "%|" not in capsys.readouterr().err
    hbip.denoise(scene(20, 24), progress=True, **quick)
    assert "%|" in capsys.readouterr().err


def test_ctrl_c_ends_the_run(endless):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    start = time.process_time()
    with pytest.raises(KeyboardInterrupt):
        endless(threads=1)
    signal.signal(signal.SIGINT, previous)
    assert time.process_time() - start < 2
    assert not running()


@pytest.mark.parametrize(
    "pool",
    [ThreadPoolExecutor, *(multiprocessing.get_context(how).Pool for how in ("fork", "spawn"))],
    ids=["threads", "fork", "spawn"],
)
def test_pools_after_a_first_call(scene, psf, quick, pool):
    work = partial(hbip.deconvolve, psf=psf, threads=2, **quick)
    images = [scene(200, 200), np.flip(scene(200, 200))]
    expected = [work(image) for image in images]
    with pool(2) as workers:
        if pool is ThreadPoolExecutor:
            results = list(workers.map(work, images))
        else:
            results = workers.map_async(work, images).get(timeout=120)
    assert_array_equal(results, expected)
