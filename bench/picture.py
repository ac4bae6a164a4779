"""Draw stacks side by side, each as its middle xy slice above its middle xz slice.

usage: picture.py docs/images/cells.png Input=data/cells.tif Restored=build/cells-restored.tif
"""

import argparse
from pathlib import Path

import numpy as np
import tifffile
from matplotlib import pyplot


def draw(stacks: dict[str, np.ndarray], z_aspect: float, path: Path) -> None:
    depth, height, width = next(iter(stacks.values())).shape
    heights = [height, depth * z_aspect]
    size = (4 * len(stacks), 4 * sum(heights) / width + 0.3)
    figure, panels = pyplot.subplots(
        2, len(stacks), figsize=size, height_ratios=heights, layout="constrained", squeeze=False
    )
    for (title, stack), (top, side) in zip(stacks.items(), panels.T, strict=True):
        low, high = np.percentile(stack, (0.1, 99.95))
        style = {"cmap": "gray", "vmin": low, "vmax": high, "interpolation": "nearest"}
        top.imshow(stack[depth // 2], **style)
        side.imshow(stack[:, height // 2], aspect=z_aspect, **style)
        top.set_title(title)
    for panel in panels.flat:
        panel.set_axis_off()
    figure.savefig(path, dpi=90)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    parser.add_argument("stacks", nargs="+", metavar="TITLE=FILE")
    parser.add_argument("--z-aspect", type=float, default=2.5, help="z step over pixel size")
    args = parser.parse_args()
    named = (word.split("=", 1) for word in args.stacks)
    draw({title: tifffile.imread(file) for title, file in named}, args.z_aspect, args.picture)
