"""Opens a calibrated stack in napari, beside hbip's panel."""

import sys

import napari
import tifffile

viewer = napari.Viewer()
stack = tifffile.imread(sys.argv[1])
viewer.add_image(stack, name="cells", scale=(0.2, 0.08, 0.08), units="um")
viewer.window.add_plugin_dock_widget("hbip")
napari.run()
