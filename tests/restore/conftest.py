import functools
import sys
from pathlib import Path

import pytest
from programs import run

sys.path.append(str(Path(__file__).parents[2] / "bench"))


@pytest.fixture
def restore(tmp_path):
    """restore(op, source, **options), on one thread unless told otherwise."""
    return functools.partial(run, tmp_path, threads=1)
