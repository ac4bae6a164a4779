import numpy as np
import pytest


@pytest.fixture(scope="session")
def psf():
    line = np.exp(-(np.arange(-4, 5) ** 2) / 4)
    return np.outer(line, line)


@pytest.fixture(scope="session")
def scene():
    """Makes noisy counts of a smooth pattern, of any shape."""

    def make(*shape):
        y, x = np.indices(shape)[-2:]
        mean = 20 + 100 * (np.sin(x / 5) * np.cos(y / 7)) ** 2
        return np.random.default_rng(1).poisson(mean).astype(np.uint16)

    return make


@pytest.fixture
def quick():
    """Options that leave nothing to tune."""
    return {"lam": 0.5, "eta": 0.1, "iterations": 5, "offset": 0, "gain": 1, "read_noise": 1}
