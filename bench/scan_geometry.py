"""Scans in a geometry that hbip and its peers share, and hbip's work on them.

Lengths are in voxels. The detector is as wide and as tall as the volume, when seen from the source
at the axis.
"""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tifffile
from measure import Cost, hbip_filter

MAGNIFICATION = 2


@dataclass(frozen=True)
class Geometry:
    beam: str
    angles: np.ndarray  # Radians.
    source: float = 0

    def options(self, folder: Path) -> dict[str, object]:
        """For hbip-filter. The angles go into a file in the folder."""
        np.savetxt(folder / "angles.txt", np.degrees(self.angles))
        options: dict[str, object] = {"geometry": self.beam, "angles": folder / "angles.txt"}
        if self.beam != "parallel":
            options |= {"source_axis": self.source, "source_detector": MAGNIFICATION * self.source}
            options |= {"detector_pitch": MAGNIFICATION}
        return options


def orbit(beam: str, views: int, side: int) -> Geometry:
    span = np.pi if beam == "parallel" else 2 * np.pi
    return Geometry(beam, np.arange(views) * span / views, 3.0 * side)


def project(
    geometry: Geometry, volume: np.ndarray, threads: int, repeats: int = 1
) -> tuple[np.ndarray, float]:
    """hbip's projections, and the seconds of a projection and a back projection."""
    views, (planes, _, side) = len(geometry.angles), volume.shape
    arguments = (geometry.beam, views, planes, side, geometry.source, repeats)
    done = subprocess.run(
        ["hbip-project", *map(str, arguments)],
        input=geometry.angles.tobytes() + volume.astype(np.float32).tobytes(),
        capture_output=True,
        check=True,
        env=os.environ | {"OMP_NUM_THREADS": str(threads)},
    )
    rays = np.frombuffer(done.stdout, np.float32).reshape(views, planes, side)
    return rays, sum(map(float, done.stderr.split()))


def reconstruct(
    folder: Path, geometry: Geometry, data: np.ndarray, threads: int
) -> tuple[np.ndarray, Cost]:
    """With default settings, which include finding the axis."""
    source, output = folder / "projections.tif", folder / "hbip.tif"
    tifffile.imwrite(source, data, photometric="minisblack")
    cost = hbip_filter("radon", source, output, threads=threads, **geometry.options(folder))
    return np.asarray(tifffile.imread(output)), cost
