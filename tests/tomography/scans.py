"""Exact scans of ellipsoids, which owe nothing to hbip's projectors. Lengths are in pixels."""

import numpy as np

SIZE = 64
MIDDLE = (SIZE - 1) / 2
HALF_TURN = np.arange(48) * 180 / 48
FULL_TURN = np.arange(72) * 360 / 72

# Density, centre (x, y, z) and half-axes, as fractions of the detector's half-width.
PHANTOM = [
    (1.0, (0.03, -0.02, 0), (0.72, 0.6, 2)),
    (0.8, (-0.3, 0.2, 0), (0.2, 0.14, 0.5)),
    (-1.0, (0.3, 0.15, 0.1), (0.12, 0.2, 0.3)),
    (1.0, (0.1, -0.33, -0.1), (0.09, 0.09, 0.2)),
    (0.4, (-0.25, -0.25, 0), (0.12, 0.08, 0.4)),
]
DENSITY = 1.6 / SIZE


def _scaled(phantom, zoom):
    half = zoom * SIZE / 2
    return [(d * DENSITY, half * np.array(c), half * np.array(r)) for d, c, r in phantom]


def _samples(count, center, fine):
    return (np.arange(count * fine) + 0.5) / fine - 0.5 - center


def project(angles, center=MIDDLE, rows=1, source=None, cone=False, zoom=1.0, phantom=PHANTOM):
    """Line integrals: views x detectors, or views x rows x detectors."""
    a = np.radians(angles)[:, None, None]
    t = _samples(SIZE, center, 4)
    z = _samples(rows, (rows - 1) / 2, 1)[:, None]
    slope = t / source if source else 0 * t
    point = (t * np.cos(a), t * np.sin(a), z)
    direction = (slope * np.cos(a) - np.sin(a), slope * np.sin(a) + np.cos(a), 0 * z)
    if cone:
        direction = (*direction[:2], z / source)
    total = 0
    for density, centre, radii in _scaled(phantom, zoom):
        p = [(v - c) / r for v, c, r in zip(point, centre, radii, strict=True)]
        d = [v / r for v, r in zip(direction, radii, strict=True)]
        dd = sum(v * v for v in d)
        pd = sum(v * w for v, w in zip(p, d, strict=True))
        root = np.sqrt(np.maximum(pd**2 - dd * (sum(v * v for v in p) - 1), 0))
        total = total + density * 2 * root / dd * np.sqrt(sum(v * v for v in direction))
    return total.reshape(len(angles), rows, SIZE, 4).mean(3).squeeze()


def truth(rows=1, zoom=1.0, phantom=PHANTOM):
    x = _samples(SIZE, MIDDLE, 4)
    point = (x, -x[:, None], _samples(rows, (rows - 1) / 2, 1)[:, None, None])
    total = 0
    for density, centre, radii in _scaled(phantom, zoom):
        squares = sum(((v - c) / r) ** 2 for v, c, r in zip(point, centre, radii, strict=True))
        total = total + density * (squares <= 1)
    return total.reshape(rows, SIZE, 4, SIZE, 4).mean((2, 4)).squeeze()


def counts(integrals, photons=1e4, seed=0):
    return np.random.default_rng(seed).poisson(photons * np.exp(-integrals))


def noisy(integrals, photons=1e4, seed=0):
    return -np.log(np.maximum(counts(integrals, photons, seed), 1) / photons)


def error(image, reference):
    """Relative, inside the circle that the detector sees."""
    x = _samples(SIZE, MIDDLE, 1)
    inside = np.hypot(x, x[:, None]) < SIZE / 2 - 1
    return np.linalg.norm((image - reference) * inside) / np.linalg.norm(reference * inside)
