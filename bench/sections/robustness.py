"""Deconvolution far from the usual cases, and whether it invents or distorts structure."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from statistics import fmean

import numpy as np
import simulate_stress as stress
import stacks
import tifffile
from peers import deconwolf
from peers.deconwolf import DECONWOLF, USUAL_ITERATIONS
from scipy import ndimage
from stacks import Stack
from workspace import SEED, Workspace
from writing import Loss, behind, losses, paragraph, section, table

PROGRAMS = ("dw",)
WINDOW = (13, 9, 9)
LINEARITY_TARGET = 0.05


@dataclass(frozen=True)
class Probe:
    """A fraction that should be small."""

    name: str
    own: float
    peer: float


def made(work: Workspace, recipes: dict[str, stress.Recipe]) -> Iterator[Stack]:
    scale = work.sized(1, stacks.TINY_SCALE)
    for name, recipe in recipes.items():
        yield stacks.kept(name, work.subfolder(name), partial(recipe.write, seed=SEED, scale=scale))


def window_sums(image: np.ndarray, centres: np.ndarray, by_slice: bool) -> np.ndarray:
    """Above the background, which is the mean of what lies outside every window."""
    window = WINDOW[-image.ndim :]
    outside = ~ndimage.maximum_filter(centres, window)
    axes = (-2, -1) if by_slice else None
    background = image.mean(axes, dtype=float, keepdims=True, where=outside)
    return np.asarray(ndimage.uniform_filter(image - background, window)[centres])


def nonlinearity(image: np.ndarray, truth: np.ndarray, by_slice: bool) -> float:
    """The share of its light that each level of spot keeps: the worst departure from their mean."""
    centres = (truth == ndimage.maximum_filter(truth, 3)) & (truth > 2 * truth.min())
    found, expected = (window_sums(values, centres, by_slice) for values in (image, truth))
    levels = np.log(expected / expected.min()).round(1)
    shares = np.array([(found / expected)[levels == level].mean() for level in np.unique(levels)])
    return float(np.abs(shares / shares.mean() - 1).max())


def noise_probes(stack: Stack, threads: int) -> Iterator[Probe]:
    stack.deconvolve(threads)
    own = stack.result()
    deconwolf.deconvolve(stack, threads, USUAL_ITERATIONS)
    peer, data = stack.result(), tifffile.imread(stack.data)
    name = f"{stack.name}, deviation over"
    yield Probe(f"{name} the input's", own.std() / data.std(), peer.std() / data.std())
    yield Probe(f"{name} the mean", own.std() / own.mean(), peer.std() / peer.mean())


def ladder_probes(stack: Stack, threads: int) -> Iterator[Probe]:
    stack.deconvolve(threads)
    own = stack.result()
    deconwolf.deconvolve(stack, threads, DECONWOLF.curve(stack, threads).iterations)
    images = (own, stack.result())
    name = f"{stack.name}, departure from linearity"
    yield Probe(name, *(nonlinearity(image, stack.truth, False) for image in images))
    if len(own) > 1 and own.ndim > 2:
        name += " over each slice's own background"
        yield Probe(name, *(nonlinearity(image, stack.truth, True) for image in images))


def lost(leads: dict[str, float], noise: list[Probe], ladders: list[Probe]) -> Iterator[Loss]:
    yield from behind("deconwolf", leads)
    yield from (("Worse than deconwolf", p.name) for p in noise + ladders if p.own > p.peer)
    yield from (("Over the target", p.name) for p in ladders if p.own > LINEARITY_TARGET)


def markdown(work: Workspace) -> str:
    rows, leads = [], {}
    for stack in made(work, stress.scored(work.truths)):
        own, curve = stack.trial(work.threads), DECONWOLF.curve(stack, work.threads)
        leads[stack.name] = own.decibels - curve.best
        rows.append((stack.name, f"{own.decibels:.2f}", str(curve), f"{leads[stack.name]:+.2f}"))
    rows.append(("Mean", "", "", f"{fmean(leads.values()):+.2f}"))
    noise = [p for stack in made(work, stress.NOISE) for p in noise_probes(stack, work.threads)]
    ladders = [p for s in made(work, stress.LADDERS) for p in ladder_probes(s, work.threads)]
    probes = [(p.name, f"{p.own:.1%}", f"{p.peer:.1%}") for p in noise + ladders]
    return section(
        "Deconvolution: robustness",
        paragraph(f"""
            PSNR in dB, as above. The first cases have a real picture as their truth: scikit-image's
            {", ".join(stress.PHOTOGRAPHS)}, and any given with `--truth`. The brightest pixels get
            {stress.USUAL_PHOTONS} photons unless the name says otherwise. A narrow or wide PSF is
            {stress.PSF_ERROR:.0%} off along every axis, for both programs."""),
        table(("Case", "hbip", "deconwolf at best", "Lead"), rows),
        paragraph(f"""
            Pure noise should stay flat; there deconwolf runs {USUAL_ITERATIONS} iterations. A
            ladder has isolated spots on a background, at {len(stress.SPOT_LEVELS)} levels over a
            {stress.SPOT_LEVELS[-1]:.0f}-fold range. Summed around each spot, every level should
            keep the same share of its light, within {LINEARITY_TARGET:.0%}; there deconwolf stops
            at its best."""),
        table(("Probe", "hbip", "deconwolf"), probes),
        losses(lost(leads, noise, ladders)),
    )
