"""Lazy arrays, on threads and on a cluster."""

import os
import signal
from contextlib import suppress

import dask.array as da
import hbip
import numpy as np
import pytest
import zarr
from distributed import Client, LocalCluster
from hbip import _dask
from numpy.testing import assert_allclose, assert_array_equal


@pytest.fixture
def tiled(quick, psf):
    return quick | {"psf": psf, "memory": "34M", "threads": 1, "iterations": 2}


def tile_tasks(array):
    return sum("solve_tile" in str(key) for key in dict(array.dask))


def test_tiles_channels_and_time_points_match_one_process(scene, tiled):
    image = np.moveaxis(scene(2, 2, 700, 900), 1, -1)
    lazy = hbip.deconvolve(da.from_array(image, (1, 128, 200, 1)), axes="TYXC", **tiled)
    assert tile_tasks(lazy) > 4
    assert lazy.chunksize == (1, 128, 200, 1)
    assert_array_equal(lazy.compute(), hbip.deconvolve(image, axes="TYXC", **tiled))


@pytest.mark.parametrize("held", [1 << 19, 1 << 16], ids=["planes", "rows"])
def test_inferred_values_and_a_mask_reach_the_tiles(scene, monkeypatch, held):
    monkeypatch.setattr(_dask, "_READ_AHEAD_BYTES", held)
    image = scene(7, 320, 360)
    options = {"lam": 1, "eta": 1, "iterations": 2, "memory": "35M", "mask": image[0] % 11 == 0}
    lazy = hbip.inpaint(da.from_array(image, (3, 100, 360)), full_output=True, **options)
    assert "gain" in lazy.report["inferred"]
    assert tile_tasks(lazy.array) > 1
    assert_array_equal(lazy.array.compute(), hbip.inpaint(image, **options))


def test_the_plan_reads_once_and_a_time_point_only_its_own(scene, quick):
    reads = []

    def note(block, block_id=None):
        reads.append(block_id[0])
        return block

    frames = da.from_array(scene(6, 40, 48), (1, 40, 48))
    lazy = hbip.denoise(frames.map_blocks(note, meta=frames._meta), axes="TYX", **quick)
    assert reads[:6] == list(range(6))
    assert len(reads) < 12  # Samples come from a few time points.
    reads.clear()
    lazy[4].compute()
    assert reads == [4]


def test_a_failed_read_comes_back_as_itself(scene, quick):
    def fail(block):
        raise PermissionError("locked")

    with pytest.raises(PermissionError, match="locked"):
        hbip.denoise(da.from_array(scene(20, 24)).map_blocks(fail, dtype=float), **quick)


@pytest.mark.parametrize(
    ("axes", "pages"), [("ZYX", "sinograms"), ("TYX", "projections"), ("CYX", "projections")]
)
def test_slabs_of_a_scan_match_one_process(axes, pages):
    rng, angles = np.random.default_rng(0), np.arange(18) * 10
    profile = np.sqrt(np.maximum(64 - (np.arange(32) - 17) ** 2, 0)) / 10
    flat = rng.uniform(900, 1100, (20, 32))
    scan = rng.poisson(flat * np.exp(-profile * np.linspace(0.5, 1, 20)[:, None]), (18, 20, 32))
    scan = scan if pages == "projections" else scan.swapaxes(0, 1)
    options = {"axes": axes, "pages": pages, "flat": hbip.Image(flat, "YX"), "grid": 90}
    options |= {"iterations": 2, "memory": "17M", "threads": 1}
    lazy = hbip.reconstruct(da.from_array(scan, (6, 7, 32)), angles, **options)
    assert tile_tasks(lazy) > 2
    assert_array_equal(lazy.compute(), hbip.reconstruct(scan, angles, **options))


def test_a_lazy_sinogram_is_one_slice():
    profile = np.sqrt(np.maximum(64 - (np.arange(32) - 15.5) ** 2, 0)) / 10
    scan, angles = np.tile(profile, (18, 1)), np.arange(18) * 10
    lazy = hbip.reconstruct(da.from_array(scan, (6, 32)), angles, iterations=2)
    assert_allclose(lazy.compute(), hbip.reconstruct(scan, angles, iterations=2), atol=1e-6)


def test_zarr_to_zarr_on_a_cluster_that_loses_a_worker(tmp_path, scene, tiled):
    image, marker = scene(2, 700, 900), tmp_path / "killed"
    stored = zarr.create_array(tmp_path / "in.zarr", data=image, chunks=(1, 350, 300))

    def die_once(block):
        """With solved tiles in its memory, which must then be solved again."""
        with suppress(FileExistsError):
            marker.touch(exist_ok=False)
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    local = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    # Without a dashboard, the scheduler's HTTP server still needs an address.
    local["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster, Client(cluster):
        lazy = hbip.deconvolve(stored, axes="TYX", **tiled)
        assert tile_tasks(lazy) > 2
        lazy.map_blocks(die_once, meta=lazy._meta).to_zarr(tmp_path / "out.zarr")
    assert marker.exists()
    expected = hbip.deconvolve(image, axes="TYX", **tiled)
    assert_array_equal(zarr.open_array(tmp_path / "out.zarr")[:], expected)
