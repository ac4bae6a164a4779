import functools

import numpy as np
import pytest
from programs import hbip_filter, save


@pytest.fixture
def plane(tmp_path):
    """A small image in in.tif."""
    return save(tmp_path / "in.tif", np.arange(64 * 64, dtype=np.uint16).reshape(64, 64))


@pytest.fixture
def probe(tmp_path):
    """Runs hbip-probe in the test's folder."""
    return functools.partial(hbip_filter, executable="hbip-probe", cwd=tmp_path)
