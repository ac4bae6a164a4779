"""ImageJ itself opens the output. CTest sets JAVA, and CLASSPATH to ij.jar."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import programs
import pytest
from copying import HYPER, write_hyperstack


@pytest.mark.parametrize(("channels", "stored"), [(1, "uint16"), (3, "float32")])
def test_imagej_shows_the_right_pixels_and_calibration(tmp_path, path, channels, stored):
    data = (HYPER / np.reshape([4, 1, 8], (3, 1, 1, 1)) - 3)[:, :channels].astype(np.float32)
    data = HYPER[:, :channels] * 500 if stored == "uint16" else data
    names = ["Hoechst é", "GFP", "Cy5 <far>"][:channels]
    metadata = {"unit": "nm", "spacing": 300, "finterval": 2.5, "Labels": names * 10}
    write_hyperstack(path, data, metadata, resolution=(1 / 100, 1 / 125))
    output, pixels = programs.run(tmp_path, "copy", path, type=stored).path, tmp_path / "pixels"
    program = Path(__file__).with_name("Inspect.java")
    command = [os.environ["JAVA"], "-Djava.awt.headless=true", program, output, pixels]
    seen = json.loads(subprocess.check_output(command, timeout=120))
    assert np.array_equal(np.fromfile(pixels, ">f4").reshape(seen["size"]), data)
    assert seen["voxel"] == pytest.approx([0.1, 0.125, 0.3])
    assert (seen["unit"], seen["interval"]) == ("micron", 2.5)
    assert seen["ranges"] == [[channel.min(), channel.max()] for channel in data.swapaxes(0, 1)]
    assert "".join(map(chr, seen["lastLabel"])) == names[-1]
