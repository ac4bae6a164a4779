"""Each program's way to state axes and calibration."""

import json
import struct
from itertools import permutations

import numpy as np
import pytest
import tifffile
from copying import GREY, HYPER, STACK, copy, ome_xml, write_hyperstack, write_pages

ORDERS = ["".join(order) for order in permutations("TCZ")]
VOXEL = (0.1, 0.125, 0.3)


def stored_as(order):
    return HYPER.transpose(*map("TCZ".index, order), 3, 4)


def pages_in(order):
    return stored_as(order).reshape(-1, *STACK.shape[1:])


@pytest.mark.parametrize(
    "options", [{}, {"truncate": True}, {"truncate": True, "byteorder": ">"}], ids=str
)
def test_imagej_hyperstack(path, options):
    write_hyperstack(path, **options)
    assert copy(path).holds(HYPER)


@pytest.mark.parametrize(
    ("unit", "size"), [("micron", 1), ("um", 1), (r"\u00B5m", 1), ("nm", 1e-3), ("mm", 1e3)]
)
def test_imagej_units(path, unit, size):
    metadata = {"unit": unit, "spacing": 0.3 / size, "finterval": 2, "tunit": "min"}
    write_hyperstack(path, metadata=metadata, resolution=(10 * size, 8 * size))
    result = copy(path)
    assert result.voxel == pytest.approx(VOXEL)
    assert result.metadata["finterval"] == 120


def test_imagej_omits_a_spacing_of_one(path):
    write_hyperstack(path, metadata={"unit": "micron"}, resolution=(10, 8))
    assert copy(path).voxel == pytest.approx((0.1, 0.125, 1))


def test_imagej_stale_count(path):
    write_pages(path, STACK[:1], "ImageJ=1.49i\nimages=3500\nslices=3500")
    result = copy(path)
    assert result.holds(STACK[0])
    assert "holds only one" in result.stderr


def test_scifio_states_its_own_order(path):
    text = (
        "SCIFIO=0.43\naxes=X,Y,Z,Channel,Time\nscales=100,125,0.3,1,1\n"
        "units=nm,nm,micrometer,null,null\nimages=30\nchannels=3\nslices=5\nframes=2"
    )
    write_pages(path, pages_in("TCZ"), text)
    result = copy(path)
    assert result.holds(HYPER)
    assert result.voxel == pytest.approx(VOXEL)


@pytest.mark.parametrize("ome", [True, False], ids=["ome", "json"])
@pytest.mark.parametrize("order", ORDERS)
def test_every_order_of_axes(path, order, ome):
    metadata = {"axes": order + "YX"}
    tifffile.imwrite(path, stored_as(order), photometric="minisblack", ome=ome, metadata=metadata)
    assert copy(path).holds(HYPER)


def test_ome_units(path):
    sizes = (
        'SizeZ="5" PhysicalSizeX="0.1" PhysicalSizeY="125" PhysicalSizeYUnit="nm" '
        'PhysicalSizeZ="0.3" PhysicalSizeZUnit="µm" TimeIncrement="250" TimeIncrementUnit="ms"'
    )
    write_pages(path, STACK, ome_xml((sizes, "<TiffData/>")).encode())
    result = copy(path)
    assert result.voxel == pytest.approx(VOXEL)
    assert result.metadata["finterval"] == 0.25


def test_ome_remaps_planes(path):
    order = [3, 0, 4, 1, 2]
    blocks = "".join(f'<TiffData IFD="{page}" FirstZ="{z}"/>' for page, z in enumerate(order))
    write_pages(path, STACK[order], ome_xml(('SizeZ="5"', blocks)))
    assert copy(path).holds(STACK)


def test_ome_colour_counts_among_channels(path):
    data = np.moveaxis(HYPER[0], 0, 3)
    tifffile.imwrite(path, data, photometric="rgb", ome=True, metadata={"axes": "ZYXS"})
    assert copy(path).holds(HYPER[0])


def test_ome_image_spread_over_files(path):
    def block(channel, uuid):
        return f'<TiffData FirstC="{channel}" PlaneCount="5"><UUID>{uuid}</UUID></TiffData>'

    elsewhere = ('SizeZ="5"', block(0, "a"))
    shared = ('SizeZ="5" SizeC="2"', block(0, "b") + block(1, "c"))
    write_pages(path, STACK, ome_xml(elsewhere, shared, root='UUID="c"'))
    result = copy(path)
    assert result.holds(STACK)
    assert "5 of the 10 planes" in result.stderr


@pytest.mark.parametrize("ome", [True, False], ids=["ome", "json"])
def test_a_second_series_is_left_out_with_a_word(path, ome):
    with tifffile.TiffWriter(path, ome=ome) as file:
        for series in HYPER[0, :2]:
            file.write(series, metadata={"axes": "ZYX"})
    result = copy(path)
    assert result.holds(STACK)
    assert "series" in result.stderr.replace(str(path), "")


@pytest.mark.parametrize(
    ("data", "options", "expected"),
    [
        (STACK, {}, STACK),
        (STACK[None, ..., None], {"photometric": "minisblack"}, STACK),
        (STACK, {"metadata": {"axes": "TYX"}, "description": "mine"}, STACK[:, None, None]),
        (STACK, {"truncate": True}, STACK),
        (STACK, {"metadata": {"axes": "CYX", "range": [np.nan, -np.inf]}}, STACK[:, None]),
        (STACK[:4], {"photometric": "rgb", "planarconfig": "separate"}, STACK[:4, None]),
        (
            STACK[:4],
            {"photometric": "rgb", "planarconfig": "separate", "metadata": {"axes": "ZYX"}},
            STACK[:4],
        ),
    ],
)
def test_tifffile_shapes(path, data, options, expected):
    tifffile.imwrite(path, data, **options)
    assert copy(path).holds(expected)


def test_tifffile_planes_appended_one_by_one(path):
    for plane in STACK:
        tifffile.imwrite(path, plane, append=True)
    assert copy(path).holds(STACK)


def test_micromanager_pages_state_their_places(path):
    with tifffile.TiffWriter(path) as file:
        for position, t, z, c in np.ndindex(2, 2, 5, 3):
            axes = {"time": t, "z": z - 2, "channel": "RGB"[c], "position": position}
            tag = (51123, "s", 0, json.dumps({"Axes": axes}))
            file.write(HYPER[t, c, z] + position, extratags=[tag], **GREY)
    result = copy(path)
    assert result.holds(HYPER)
    assert "30 pages of other positions" in result.stderr


@pytest.mark.parametrize(("step", "expected"), [(3, STACK), (0, STACK[:, None, None])])
def test_metamorph_stack(path, step, expected):
    tag = (33629, "2I", 5, (step, 10) * 5)
    write_pages(path, STACK[:1], extratags=[tag])
    with path.open("ab") as file:
        file.write(STACK[1:].tobytes())
    result = copy(path)
    assert result.holds(expected)
    assert result.voxel[2] == (step / 10 or None)


def test_axes_that_are_not_read_get_a_word(path):
    write_pages(path, STACK, "frameNumbers = 1\nacquisitionNumbers = 1")
    assert "took its 5 pages as depth" in copy(path).stderr


def test_zeiss_lsm(path):
    info = struct.pack("<10i3d", 0x400494C, 64, 44, 40, 5, 3, 2, 2, 0, 0, 1e-7, 1.25e-7, 3e-7)
    tags = [(34412, "B", len(info), info, True)]
    data = stored_as("TZC").reshape(10, 3, 40, 44)
    tifffile.imwrite(path, data, planarconfig="separate", extratags=tags, **GREY)
    result = copy(path)
    assert result.holds(HYPER)
    assert result.voxel == pytest.approx(VOXEL)


@pytest.mark.parametrize(
    ("resolution", "unit", "size"),
    [
        (1e5, "centimeter", 0.1),
        (254000, "inch", 0.1),
        (72, "inch", None),
        (300 / 2.54, "centimeter", None),
        (10, "none", None),
    ],
)
def test_resolution_tags(path, resolution, unit, size):
    write_pages(path, STACK, resolution=(resolution, resolution), resolutionunit=unit)
    assert copy(path).voxel == pytest.approx((size, size, None))
