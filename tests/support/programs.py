"""Run hbip-filter on arrays and files. CTest puts the built program first on PATH."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tifffile


@dataclass
class Result:
    image: np.ndarray
    report: dict
    stderr: str
    path: Path


def save(path, image, axes=None, pixel_size=None, z_step=None):
    """Write an ImageJ TIFF, with lengths in micrometres. float64 becomes float32."""
    image = image.astype(np.float32) if image.dtype == np.float64 else image
    metadata = {"axes": axes or "TZCYX"[1 : image.ndim - 1] + "YX"}
    if pixel_size:
        metadata["unit"] = "um"
    if z_step:
        metadata["spacing"] = z_step
    resolution = (1 / pixel_size,) * 2 if pixel_size else None
    tifffile.imwrite(path, image, imagej=True, resolution=resolution, metadata=metadata)
    return path


def hbip_filter(*arguments, **keywords):
    """Run the program with exactly these arguments. Keywords go to subprocess.run."""
    command = ["hbip-filter", *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, errors="replace", timeout=600, **keywords
    )


def _attempt(folder, op, source, options):
    """Arrays are saved in `folder`; the keyword z_step is --z-step, and lam is --lambda."""

    def argument(name, value):
        return save(folder / f"{name}.tif", value) if isinstance(value, np.ndarray) else value

    output, report = folder / "out.tif", folder / "report.json"
    output.unlink(missing_ok=True)
    report.unlink(missing_ok=True)
    arguments = ["--op", op, "--report", report]
    for name, value in options.items():
        option = "lambda" if name == "lam" else name.replace("_", "-")
        arguments += [f"--{option}", argument(name, value)]
    return hbip_filter(*arguments, argument("in", source), output), output, report


def run(folder, op, source, **options):
    """Filter an array or a file, and require success."""
    done, output, report = _attempt(folder, op, source, options)
    assert done.returncode == 0, done.stderr
    return Result(tifffile.imread(output), json.loads(report.read_text()), done.stderr, output)


def refusal(folder, op, source, **options):
    """Require a clean failure, and return its message."""
    done, output, report = _attempt(folder, op, source, options)
    assert done.returncode > 0, f"status {done.returncode}: {done.stderr}"
    assert done.stderr.splitlines()[-1].startswith("hbip-filter: "), done.stderr
    assert not output.exists()
    assert not report.exists()
    return done.stderr
