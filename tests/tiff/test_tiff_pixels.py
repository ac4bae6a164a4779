"""However the pixels are stored, the same numbers come out."""

import numpy as np
import pytest
import tifffile
from copying import GREY, HYPER, STACK, copy, write_hyperstack, write_pages


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("dtype", ["u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f4", "f8"])
def test_sample_types_over_their_range(path, dtype, order):
    data = STACK.astype(dtype)
    limits = np.finfo("f4") if dtype[0] == "f" else np.iinfo(dtype)
    data[0, 0, :2] = limits.min, limits.max
    tifffile.imwrite(path, data, byteorder=order, **GREY)
    assert copy(path).holds(data.astype(np.float32))


def test_every_half_float(path):
    data = np.arange(65536, dtype=np.uint16).view(np.float16).reshape(256, 256)
    tifffile.imwrite(path, data, **GREY)
    assert copy(path).holds(data.astype(np.float32))


@pytest.mark.parametrize("bits", [1, 4, 10, 12, 14])
def test_packed_samples(path, bits):
    data = np.random.default_rng(bits).integers(0, 2**bits, (2, 9, 13))
    data = data.astype(bool if bits == 1 else "u1" if bits < 8 else "u2")
    tifffile.imwrite(path, data, bitspersample=bits, **GREY)
    assert copy(path).holds(data)


@pytest.mark.parametrize(
    "options",
    [
        {"bigtiff": True},
        {"rowsperstrip": 7},
        {"tile": (32, 32)},
        {"tile": (64, 16), "compression": "lzw"},
        {"compression": "zstd"},
        {"compression": "packbits"},
        {"compression": "zlib", "predictor": True},
        {"compression": "zlib", "predictor": True, "byteorder": ">"},
    ],
    ids=str,
)
@pytest.mark.parametrize("dtype", ["u2", "f4"])
def test_encodings(path, dtype, options):
    tifffile.imwrite(path, STACK.astype(dtype), **GREY, **options)
    assert copy(path).holds(STACK)


@pytest.mark.parametrize("tile", [None, (16, 32)])
@pytest.mark.parametrize(("planar", "axis"), [("contig", 3), ("separate", 1)])
def test_colours_are_channels(path, planar, axis, tile):
    data = np.moveaxis(HYPER[0], 0, axis)
    tifffile.imwrite(path, data, photometric="rgb", planarconfig=planar, tile=tile, metadata=None)
    assert copy(path).holds(HYPER[0])


def test_jpeg_colour_becomes_rgb(path):
    data = np.broadcast_to(np.array([200, 90, 30], "u1"), (32, 48, 3))
    tifffile.imwrite(path, data, photometric="rgb", compression="jpeg")
    assert np.allclose(copy(path).pixels[0, :, 0], np.moveaxis(data, 2, 0), atol=3)


def test_alpha_is_left_out_with_a_word(path):
    tifffile.imwrite(path, np.moveaxis(STACK[:4], 0, 2), photometric="rgb", metadata=None)
    result = copy(path)
    assert result.holds(STACK[:3, None])
    assert "alpha channel" in result.stderr


def test_imagej_signed_values(path):
    write_hyperstack(path, HYPER + np.uint16(32700), {"cf": 0, "c0": -32768.0, "c1": 1.0})
    assert copy(path).holds(HYPER - 68.0)


@pytest.mark.parametrize("before", [0, 2])
def test_thumbnails_are_skipped(path, before):
    with tifffile.TiffWriter(path) as file:
        for z, plane in enumerate(STACK):
            if z == before:
                file.write(plane[::3, ::3].astype("u1"), subfiletype=1, **GREY)
            file.write(plane, **GREY)
    assert copy(path).holds(STACK)


def test_unflagged_pyramid(path):
    write_pages(path, [STACK[0, ::step, ::step] for step in (1, 2, 4, 8)])
    result = copy(path)
    assert result.holds(STACK[0])
    assert "3 smaller pages" in result.stderr


@pytest.mark.parametrize("options", [{}, {"compression": "zlib", "tile": (96, 112)}])
def test_planes_of_several_bands_and_prime_sizes(tmp_path, options):
    pixels = np.random.default_rng(2).integers(0, 9, (2, 601, 509), np.uint16)
    tifffile.imwrite(tmp_path / "a.tif", pixels, **GREY, **options)
    assert copy(tmp_path / "a.tif").holds(pixels)
