import functools

import numpy as np
import pytest
from programs import refusal, run


def _call(function, folder, source, angles, **options):
    if isinstance(angles, np.ndarray):
        np.savetxt(folder / "angles.txt", angles)
        angles = folder / "angles.txt"
    return function(folder, "radon", source, angles=angles, **{"threads": 1} | options)


@pytest.fixture
def radon(tmp_path):
    """radon(source, angles, **options), on one thread unless told otherwise."""
    return functools.partial(_call, run, tmp_path)


@pytest.fixture
def refused(tmp_path):
    """The same for a run that must fail; returns its message."""
    return functools.partial(_call, refusal, tmp_path)
