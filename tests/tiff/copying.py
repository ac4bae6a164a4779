"""Pass files through `hbip-filter --op copy`, and read the result with tifffile."""

from dataclasses import dataclass

import numpy as np
import programs
import tifffile

GREY = {"photometric": "minisblack", "metadata": None}
# T, C, Z, Y, X. Every axis has its own length, so that no two can be confused.
HYPER = np.random.default_rng(1).integers(0, 128, (2, 3, 5, 40, 44)).astype(np.uint16)
STACK = HYPER[0, 0]


@dataclass
class Copy:
    pixels: np.ndarray  # T, C, Z, Y, X
    voxel: tuple  # x, y, z in micrometres; None where it is unknown
    metadata: dict
    stderr: str

    def holds(self, expected):
        """Missing leading axes have length 1."""
        expected = expected[(None,) * (5 - expected.ndim)]
        return np.array_equal(self.pixels, expected, equal_nan=True)


def copy(path):
    result = programs.run(path.parent, "copy", path)
    with tifffile.TiffFile(result.path) as file:
        meta, resolution = file.imagej_metadata, file.pages.first.resolution
    shape = [meta[key] for key in ("frames", "slices", "channels")] + [*file.pages.first.shape]
    xy = [1 / r if meta.get("unit") == "micron" else None for r in resolution]
    pixels = result.image.reshape(shape).swapaxes(1, 2)
    return Copy(pixels, (*xy, meta.get("spacing")), meta, result.stderr)


def refusal(path):
    return programs.refusal(path.parent, "copy", path).replace(str(path), "")


def write_hyperstack(path, pixels=HYPER, metadata=None, **options):
    metadata = {"axes": "TZCYX"} | (metadata or {})
    tifffile.imwrite(path, pixels.swapaxes(1, 2), imagej=True, metadata=metadata, **options)


def write_pages(path, pages, description=None, **options):
    with tifffile.TiffWriter(path) as file:
        for index, page in enumerate(pages):
            file.write(page, description=None if index else description, **GREY, **options)


def ome_xml(*images, root=""):
    """Each image is the attributes and the content of its Pixels element."""
    body = "".join(
        f'<Image><Pixels SizeX="44" SizeY="40" DimensionOrder="XYZCT" {sizes}>{blocks}</Pixels>'
        "</Image>"
        for sizes, blocks in images
    )
    return f"<OME {root}>{body}</OME>"
