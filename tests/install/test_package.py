"""The installed package, from outside the tree."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import programs
import pytest
import tifffile
from scipy import ndimage

BUILD = Path(os.environ["HBIP_BUILD"])


def output_of(*command, **keywords):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **keywords)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """It is moved after the install, so nothing in it may hold an absolute path."""
    root = tmp_path_factory.mktemp("package")
    output_of("cmake", "--install", BUILD, "--prefix", root / "first")
    return (root / "first").rename(root / "moved")


@pytest.fixture(scope="module")
def beads(tmp_path_factory):
    folder = tmp_path_factory.mktemp("beads")
    rng = np.random.default_rng(1)
    truth = 10 + 20000 * (rng.random((10, 36, 40)) < 0.003)
    psf = ndimage.gaussian_filter(np.pad([[[1.0]]], 4), 1.2, mode="constant")
    data = rng.poisson(ndimage.convolve(truth, psf)).astype(np.uint16)
    return programs.save(folder / "in.tif", data), programs.save(folder / "psf.tif", psf), truth


def build_example(prefix, name, folder):
    source = shutil.copytree(prefix / "share/doc/hbip/examples" / name, folder / "source")
    output_of("cmake", "-S", source, "-B", folder / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", folder / "build")
    return folder / "build"


@pytest.fixture(scope="module")
def c_examples(prefix, tmp_path_factory):
    return build_example(prefix, "c", tmp_path_factory.mktemp("c"))


def test_the_c_pipeline_gives_the_pixels_of_the_command_line(c_examples, beads, tmp_path):
    data, psf, truth = beads
    output_of(c_examples / "pipeline", data, psf, tmp_path / "c.tif")
    denoised = programs.run(tmp_path, "denoise", data).path.rename(tmp_path / "denoised.tif")
    expected = programs.run(tmp_path, "deconv", denoised, psf=psf).image
    np.testing.assert_array_equal(tifffile.imread(tmp_path / "c.tif"), expected)
    assert np.linalg.norm(expected - truth) < np.linalg.norm(tifffile.imread(data) - truth)


def test_the_custom_operator_beats_interpolation(c_examples, tmp_path):
    y, x = np.indices((96, 80))
    truth = 100.0 * ndimage.gaussian_filter(1.0 * (np.hypot(x - 38, y - 50) < 25), 1)
    noise = np.random.default_rng(1).normal(0, 5, (48, 40))
    binned = truth.reshape(48, 2, 40, 2).mean((1, 3)) + noise
    output_of(
        c_examples / "upsample", programs.save(tmp_path / "y.tif", binned), tmp_path / "u.tif"
    )
    rival = ndimage.zoom(binned, 2, order=1, grid_mode=True, mode="nearest")
    error = np.linalg.norm(tifffile.imread(tmp_path / "u.tif") - truth)
    assert error < 0.9 * np.linalg.norm(rival - truth)


@pytest.mark.skipif(os.environ["HBIP_HAS_ITK"] != "1", reason="built without ITK")
def test_the_itk_example_gives_the_pixels_of_the_command_line(prefix, beads, tmp_path):
    data, psf, _ = beads
    program = build_example(prefix, "itk", tmp_path) / "deconvolve"
    output_of(program, data, psf, tmp_path / "itk.tif")
    expected = programs.run(tmp_path, "deconv", data, psf=psf).image
    np.testing.assert_array_equal(tifffile.imread(tmp_path / "itk.tif"), expected)


def test_pkg_config_serves_every_header(prefix, tmp_path):
    folder = next(prefix.rglob("hbip.pc")).parent
    environment = os.environ | {"PKG_CONFIG_PATH": str(folder)}
    flags = output_of("pkg-config", "--cflags", "--libs", "hbip-matrix", env=environment).split()
    headers = sorted(prefix.glob("include/hbip/*.h"))
    output_of("cc", "-std=c11", "-fsyntax-only", "-Werror", *headers, *flags)
    source = tmp_path / "main.c"
    source.write_text(
        "#include <hbip/fit.h>\nint main(void) { hbip_filter *f; return hbip_fit_create(&f, 0); }"
    )
    output_of("cc", source, "-o", tmp_path / "main", *flags, f"-Wl,-rpath,{folder.parent}")
    output_of(tmp_path / "main")


def test_exactly_the_public_functions_are_exported(prefix):
    headers = "".join(path.read_text() for path in prefix.glob("include/hbip/*.h"))
    declared = re.findall(r"^HBIP_API [^(]*?(\w+)\(", headers, re.MULTILINE)
    table = output_of("nm", "-D", "--defined-only", "-j", *prefix.rglob("libhbip*.so"))
    assert sorted(word for word in table.split() if not word.endswith(":")) == sorted(declared)


def test_images_need_no_blas(prefix):
    assert "libopenblas" in output_of("ldd", next(prefix.rglob("libhbip-matrix.so")))
    for path in (prefix / "bin/hbip-filter", next(prefix.rglob("libhbip.so"))):
        assert "libopenblas" not in output_of("ldd", path)


@pytest.mark.parametrize(
    "command", ["hbip-filter --op deconv", "hbip-filter --op radon", "hbip-solve"]
)
def test_man_pages_have_every_option(prefix, command):
    program, *arguments = command.split()
    page = (prefix / f"share/man/man1/{program}.1").read_text("ascii").replace("\\-", "-")
    text = output_of(prefix / "bin" / program, *arguments, "--help")
    options = set(re.findall(r"^  (--[\w-]+)", text, re.MULTILINE))
    assert len(options) > 10
    assert options <= set(re.findall(r"^\.B\n\\&(--[\w-]+)", page, re.MULTILINE))


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs Debian's dpkg-dev")
def test_the_debian_package_runs_and_names_what_it_needs(beads, tmp_path):
    output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("hbip_*.deb")
    needs = output_of("dpkg-deb", "--field", package, "Depends")
    assert all(name in needs for name in ("libfftw3", "libtiff", "libcholmod"))
    output_of("dpkg-deb", "--extract", package, tmp_path / "root")
    usr = tmp_path / "root/usr"
    output_of(usr / "bin/hbip-filter", "--op", "deconv", beads[0], tmp_path / "out.tif")
    assert (usr / "include/hbip/hbip.h").exists()
