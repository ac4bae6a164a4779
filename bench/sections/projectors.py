"""The bare projectors beside ASTRA's and RTK's: how far they differ, and their time."""

from collections.abc import Iterator

import numpy as np
from peers import ct
from scan_geometry import orbit, project
from scipy import ndimage
from workspace import SEED, Workspace
from writing import Row, above_one, duration, figure, losses, paragraph, release, section, table

PROGRAMS = ("hbip-project",)
REFERENCES = {"parallel": "linear", "fan": "strip_fanflat", "cone": "Joseph"}
CANDIDATES = {"parallel": ("line", "linear"), "fan": ("line_fanflat",)}
SIDE, VIEWS = 512, 360


def smooth_object(planes: int, side: int) -> np.ndarray:
    """Blobs a few voxels wide, with no symmetry, that fade towards the edges."""
    noise = np.random.default_rng(SEED).standard_normal((planes, side, side))
    z, y, x = np.meshgrid(*((np.arange(n) + 0.5) / n * 2 - 1 for n in noise.shape), indexing="ij")
    blobs = ndimage.gaussian_filter(noise, 3).clip(0) * (1 - x * x - y * y - z * z).clip(0)
    return np.asarray(ndimage.gaussian_filter(blobs, 1), np.float32)


def agreement(work: Workspace) -> Iterator[Row]:
    for beam, kind in REFERENCES.items():
        side = work.sized(96 if beam == "cone" else 256, 32)
        volume, geometry = smooth_object(side if beam == "cone" else 1, side), orbit(beam, 48, side)
        if beam == "cone":
            theirs = ct.rtk_project(geometry, volume)
        else:
            theirs = ct.astra_project(geometry, volume[0], kind)[0][:, None]
        squares = ((project(geometry, volume, work.threads)[0] - theirs) ** 2).sum((1, 2))
        sizes = (theirs**2).sum((1, 2))
        errors = np.sqrt([squares.sum() / sizes.sum(), (squares / sizes).max()])
        package = release("itk-rtk" if beam == "cone" else "astra-toolbox")
        yield beam, f"{package}, {kind}", *(f"{error:.2%}" for error in errors)


def seconds(work: Workspace, beam: str) -> tuple[float, float, float]:
    """ASTRA's, and hbip's on one thread and on all."""
    side = work.sized(SIDE, 32)
    volume, geometry = smooth_object(1, side), orbit(beam, VIEWS, side)
    peer = min(ct.astra_project(geometry, volume[0], kind)[1] for kind in CANDIDATES[beam] * 2)
    return peer, project(geometry, volume, 1, 5)[1], project(geometry, volume, work.threads, 5)[1]


def markdown(work: Workspace) -> str:
    times = {beam: seconds(work, beam) for beam in CANDIDATES}
    rows = [
        (beam, duration(peer), duration(alone), figure(peer / alone), duration(shared))
        for beam, (peer, alone, shared) in times.items()
    ]
    return section(
        "Tomography: projectors",
        "Projections of a smooth object: the norm of the difference, over that of the peer's.",
        table(("Beam", "Peer", "Difference", "In the worst view"), agreement(work)),
        paragraph(f"""
            A projection plus a back projection, of {SIDE}² and {VIEWS} views. ASTRA has one thread,
            and its fastest projector."""),
        table(
            ("Beam", "ASTRA", "hbip, 1 thread", "Times as fast", f"{work.threads} threads"), rows
        ),
        losses(above_one("Slower than ASTRA", {beam: t[1] / t[0] for beam, t in times.items()})),
    )
