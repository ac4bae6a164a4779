import functools
import sys
from pathlib import Path

import pytest
from programs import hbip_filter, run

ROOT = Path(__file__).parents[2]
sys.path += [
    str(ROOT / "bench"),
    *(str(ROOT / "tests" / name) for name in ("restore", "tomography")),
]


@pytest.fixture
def restore(tmp_path):
    """restore(op, source, **options), on one thread."""
    return functools.partial(run, tmp_path, threads=1)


@pytest.fixture
def call(tmp_path):
    """Runs one line of arguments in the test's folder."""
    return lambda line, cwd=tmp_path: hbip_filter("--threads", 1, *line.split(), cwd=cwd)
