"""Signatures, the stub, and the examples of the manual."""

import inspect
import subprocess
import sys
from pathlib import Path

import hbip
import pytest
from numpy.testing import assert_array_equal

ROOT = Path(__file__).parents[2]


def test_the_stub_is_current(tmp_path):
    source, stub = ROOT / "plugin/python", tmp_path / "stub.pyi"
    subprocess.run([sys.executable, "-B", "-P", source / "write_stub.py", stub], check=True)
    current = stub.read_bytes() == (source / "hbip/__init__.pyi").read_bytes()
    assert current, "run: cmake --build build --target options-page"


@pytest.mark.parametrize(
    ("function", "op"),
    [(hbip.deconvolve, "deconv"), (hbip.reconstruct, "radon"), (hbip.solve, "solve")],
)
def test_every_option_is_in_the_signature_and_the_docstring(function, op):
    words = " ".join(function.__doc__.replace("-\n    ", "-").split())
    for option in hbip.options(op):
        assert option.keyword in inspect.signature(function).parameters
        assert option.help in words


@pytest.mark.parametrize("name", ["deconvolve", "solve"])
def test_only_solve_loads_the_matrix_solvers(name):
    script = f"from hbip import {name}; print(open('/proc/self/maps').read())"
    libraries = subprocess.check_output([sys.executable, "-B", "-c", script], text=True)
    assert ("libcholmod" in libraries) == (name == "solve")
    assert name in dir(hbip)


def test_the_defaults_of_the_signature_change_nothing(scene, psf):
    call = inspect.signature(hbip.deconvolve).bind(scene(24, 28), psf)
    plain = hbip.deconvolve(*call.args)
    call.apply_defaults()
    assert_array_equal(hbip.deconvolve(*call.args, **call.kwargs), plain)


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/python/*.py")), ids=lambda p: p.stem)
def test_examples_run_and_stand_in_the_manual(example, tmp_path):
    assert example.read_text() in (ROOT / "docs/python.md").read_text()
    (tmp_path / "data").symlink_to(ROOT / "data")
    subprocess.run([sys.executable, "-B", example], cwd=tmp_path, check=True)
