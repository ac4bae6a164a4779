"""The panel in napari itself, which CTest runs under Xvfb with the package on PYTHONPATH."""

import runpy
import time
import tomllib
from pathlib import Path

import hbip
import numpy as np
import pytest
import tifffile

ROOT = Path(__file__).parents[2]
CELLS = tifffile.imread(ROOT / "data/cells.tif")
STACK = CELLS[8:14, 40:80, 40:88]
FIXED = {"lam": "0.1", "eta": "0.5", "iterations": "10"}
ENDLESS = {**FIXED, "iterations": "1000000", "tolerance": "0", "solver": "ias"}


def declare_entry_points(folder):
    """What pip would install from pyproject.toml, by which napari finds the manifest."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    manifest = project["entry-points"]["napari.manifest"]["hbip"]
    (info := folder / "hbip-0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: hbip\nVersion: 0\n")
    (info / "entry_points.txt").write_text(f"[napari.manifest]\nhbip = {manifest}\n")


@pytest.fixture(scope="module")
def viewer(tmp_path_factory):
    """The example's viewer, which serves every test."""
    folder = tmp_path_factory.mktemp("napari")
    declare_entry_points(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("QT_QPA_PLATFORM", "xcb")
        for name in ("XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"):
            patch.setenv(name, str(folder))
        patch.syspath_prepend(folder)
        patch.setattr("napari.run", lambda: None)
        patch.setattr("sys.argv", ["example", str(ROOT / "data/cells.tif")])
        viewer = runpy.run_path(str(ROOT / "examples/napari/open_panel.py"))["viewer"]
        yield viewer
        viewer.close()


@pytest.fixture
def panel(viewer):
    (panel,) = viewer.window.dock_widgets.values()
    yield panel
    panel.preview.live.setChecked(False)
    panel.cancel_button.click()
    settle(panel)
    viewer.layers.clear()
    panel.axes.clear()
    panel.op.setCurrentText("copy")


def wait_until(condition):
    from qtpy.QtTest import QTest

    deadline = time.monotonic() + 120
    while True:
        QTest.qWait(40)
        time.sleep(0.005)  # qWait keeps the GIL.
        if condition():
            return
        assert time.monotonic() < deadline


def settle(panel):
    wait_until(lambda: not panel.busy)


def fill(panel, op, **texts):
    panel.op.setCurrentText(op)
    settle(panel)
    for keyword, text in texts.items():
        field = panel.form.fields[keyword]
        (field.setText if hasattr(field, "setText") else field.setCurrentText)(text)


def run(panel):
    panel.run_button.click()
    settle(panel)
    return panel.messages.toPlainText()


def test_the_example_previews_the_middle_and_follows_the_sliders(viewer, panel):
    fill(panel, "deconv", na="1.4", wavelength="520", **FIXED)
    panel.preview.live.setChecked(True)
    settle(panel)
    first = viewer.layers["hbip preview"].data
    assert first.shape == (16, 96, 96)
    panel.preview.sliders["lam"].setValue(10)
    panel.preview.sliders["lam"].setValue(20)
    settle(panel)
    assert panel.form.fields["lam"].text() == "1"
    preview, source = viewer.layers["hbip preview"], viewer.layers["cells"]
    corner = np.round(source.world_to_data(preview.data_to_world((0, 0, 0)))).astype(int)
    crop = CELLS[tuple(map(slice, corner, corner + first.shape))]
    optics = {"na": 1.4, "wavelength": 520, "pixel_size": 0.08, "z_step": 0.2}
    assert np.array_equal(preview.data, hbip.deconvolve(crop, **optics, **FIXED | {"lam": 1}))
    assert not np.array_equal(preview.data, first)
    assert viewer.screenshot(flash=False)[..., :3].std() > 5


def test_the_preview_follows_its_rectangle_and_the_time_point(viewer, panel):
    movie, mask = STACK[:3], np.zeros(STACK.shape[1:], np.uint8)
    mask[10:13, 12:15] = 1
    viewer.add_image(movie, axis_labels=("t", "y", "x"), scale=(1, 2, 2), translate=(0, 10, 20))
    viewer.add_labels(mask, name="holes", scale=(2, 2))
    fill(panel, "inpaint", mask="holes", iterations="10")
    panel.preview.live.setChecked(True)
    settle(panel)
    assert panel.preview.sliders["eta"].isEnabled()
    assert panel.source.count() == 1  # The preview is no input.
    viewer.layers["hbip region"].data = [np.array([[9, 18], [9, 49], [40, 49], [40, 18]])]
    settle(panel)
    viewer.dims.set_point(0, 2)
    settle(panel)
    preview = viewer.layers["hbip preview"]
    expected = hbip.inpaint(movie[2, 4:36, 8:40], mask[4:36, 8:40], iterations=10)
    assert np.array_equal(preview.data, expected[None])
    assert tuple(preview.data_to_world((0, 0, 0))) == (2, 18, 36)
    viewer.layers.remove("movie")
    settle(panel)
    assert "open an image" in panel.messages.toPlainText()
    assert "hbip preview" not in viewer.layers


def test_a_run_takes_the_voxel_size_and_keeps_the_layers_place(viewer, panel):
    place = {"scale": (250, 100, 100), "translate": (0, 700, 900), "units": "nm", "rotate": 30}
    source = viewer.add_image(STACK, name="<b>cells", **place)
    fill(panel, "deconv", na="1.4", wavelength="520", **FIXED)
    panel.form.fields["theta"].setChecked(True)
    messages = run(panel)
    result = viewer.layers["<b>cells deconv"]
    report = result.metadata["hbip"]
    assert (report["pixel-size"], report["z-step"]) == pytest.approx((0.1, 0.25))
    assert messages.splitlines() == report["notices"]
    sizes = {"pixel_size": report["pixel-size"], "z_step": report["z-step"]}
    assert np.array_equal(
        result.data, hbip.deconvolve(STACK, na=1.4, wavelength=520, **sizes, **FIXED)
    )
    for layer in (result, viewer.layers["<b>cells theta"]):
        assert layer.units == source.units
        assert np.allclose(layer.data_to_world((1, 2, 3)), source.data_to_world((1, 2, 3)))


def test_colour_pyramids_and_further_channels(viewer, panel):
    colour = np.moveaxis(STACK[:3], 0, -1)
    viewer.add_image([colour, colour[::2, ::2]], name="colour", rgb=True)
    fill(panel, "denoise", groups="none", **FIXED)
    panel.form.fields["theta"].setChecked(True)
    run(panel)
    expected = hbip.denoise(colour, axes="YXC", groups="none", **FIXED)
    assert np.array_equal(viewer.layers["colour denoise"].data, expected)
    assert viewer.layers["colour theta"].data.shape[1:] == colour.shape[:2]
    viewer.layers.clear()
    viewer.add_image(STACK[0], name="grey", scale=(2, 2))
    settle(panel)
    run(panel)
    assert tuple(viewer.layers["grey theta"].scale) == (1, 2, 2)


def test_a_run_leaves_the_viewer_free_and_can_be_cancelled(viewer, panel):
    viewer.add_image(STACK)
    fill(panel, "deconv", **ENDLESS)
    panel.run_button.click()
    wait_until(lambda: panel.bar.format() not in ("", "starting"))
    assert panel.busy
    assert not panel.run_button.isEnabled()
    panel.cancel_button.click()
    settle(panel)
    assert panel.messages.toPlainText() == "Cancelled."
    assert len(viewer.layers) == 1


def test_mistakes_are_named(viewer, panel):
    fill(panel, "deconv", na="7")
    assert "open an image" in run(panel)
    viewer.add_image(STACK.reshape(2, 3, 40, 48))
    settle(panel)
    assert "name the axes" in run(panel)
    panel.axes.setText("CZYX")
    assert "na must be" in run(panel)
    assert len(viewer.layers) == 1


@pytest.mark.parametrize("op", hbip.operations())
def test_every_option_has_a_field_that_starts_at_its_default(panel, op):
    fill(panel, op)
    defaults = {row.keyword: row.default for row in hbip.options(op)}
    assert panel.form.fields.keys() == defaults.keys()
    for keyword, value in panel.form.values().items():
        assert value is False or value == defaults[keyword]


def test_closing_the_panel_ends_its_run(viewer, panel):
    viewer.add_image(STACK)
    fill(panel, "deconv", **ENDLESS)
    panel.run_button.click()
    viewer.window.remove_dock_widget(panel)
    settle(panel)
    assert panel.messages.toPlainText() == "Cancelled."
    viewer.window.add_plugin_dock_widget("hbip")
