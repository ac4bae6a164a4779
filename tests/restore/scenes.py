"""Small specimens with known truth, and how a result is scored against it."""

import numpy as np
import simulate
from scipy import ndimage, signal


def microscope(specimen, shape, optics=simulate.WIDEFIELD, camera=simulate.DIM):
    """The counts, the PSF, and the truth on the counts' baseline."""
    images = simulate.simulate((specimen, shape, optics, camera), np.random.default_rng(1))
    return (
        images["data"].squeeze(),
        images["psf"].squeeze(),
        images["truth"].squeeze() + camera.offset,
    )


def gaussian(shape, centre, sigma):
    y, x = np.indices(shape)
    spot = np.exp(-((y - centre[0]) ** 2 + (x - centre[1]) ** 2) / (2 * sigma**2))
    return spot / spot.sum()


def blobs(shape=(96, 101)):
    """Smooth spots of about 150 photons on a background of 10."""
    seeds = np.random.default_rng(2).random(shape) < 0.006
    return 10 + 6000 * ndimage.gaussian_filter(seeds.astype(float), 2.5)


def counts(mean, seed=3):
    return np.random.default_rng(seed).poisson(mean).astype(np.uint16)


def distance(image, reference):
    """Relative, in the 2-norm."""
    reference = np.asarray(reference, float)
    return np.linalg.norm(image - reference) / np.linalg.norm(reference)


def gain_db(image, rival, truth):
    """How much nearer to the truth `image` is than `rival`."""
    return 20 * np.log10(distance(rival, truth) / distance(image, truth))


def best_richardson_lucy(data, psf, offset, truth):
    """The iterate nearest to the truth. It solves for the specimen outside the field too."""
    light = np.clip(data.astype(float) - offset, 0, None)
    seen = signal.fftconvolve(np.ones_like(light), np.flip(psf)).clip(1e-6)
    field = tuple(slice(p // 2, p // 2 + n) for p, n in zip(psf.shape, data.shape, strict=True))
    estimate, iterates = np.full(seen.shape, light.mean()), []
    while len(iterates) < 5 or distance(iterates[-1], truth) < distance(iterates[-5], truth):
        ratio = light / signal.fftconvolve(estimate, psf, "valid").clip(1e-6)
        estimate *= signal.fftconvolve(ratio, np.flip(psf)).clip(0) / seen
        iterates.append(estimate[field] + offset)
    return min(iterates, key=lambda iterate: distance(iterate, truth))
