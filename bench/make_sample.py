"""Write the sample stack, and if asked its truth.

usage: make_sample.py data/cells.tif [--truth FILE]
"""

import argparse
from pathlib import Path

import numpy as np
from scipy import special
from simulate import (
    BRIGHT,
    WIDEFIELD,
    Rng,
    Shape,
    cell_radius,
    filaments,
    simulate,
    spots,
    write_stack,
)


def cells(rng: Rng, shape: Shape) -> np.ndarray:
    """Nuclei with a bright envelope and foci, among filaments."""
    radius = cell_radius(rng, shape) / 0.8
    inside = special.expit((1 - radius) * 40)
    envelope = np.exp(-0.5 * ((radius - 1) / 0.05) ** 2)
    foci = np.sum([spots(rng, shape) for _ in range(8)], axis=0)
    fibres = filaments(rng, shape)
    nucleus = 0.1 * envelope + inside * (0.02 + 3 * foci / foci.max())
    return np.asarray(nucleus + (1 - inside) * fibres / fibres.max())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--truth", type=Path)
    args = parser.parse_args()
    images = simulate((cells, (24, 128, 128), WIDEFIELD, BRIGHT), np.random.default_rng(1))
    write_stack(args.output, images["data"], WIDEFIELD)
    if args.truth:
        write_stack(args.truth, images["truth"], WIDEFIELD)
