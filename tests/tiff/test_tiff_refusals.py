"""A file that cannot be read rightly is refused, with its cause."""

import numpy as np
import programs
import pytest
import tifffile
from copying import GREY, HYPER, STACK, ome_xml, refusal, write_hyperstack, write_pages

WRITERS = {
    "pages": lambda path: write_pages(path, STACK),
    "deflate": lambda path: write_pages(path, STACK, compression="zlib"),
    "one plane": lambda path: write_pages(path, STACK[:1]),
    "imagej": write_hyperstack,
    "one directory": lambda path: write_hyperstack(path, truncate=True),
    "ome": lambda path: tifffile.imwrite(path, HYPER, ome=True, photometric="minisblack"),
}


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "is empty"), (b"\x89PNG\r\n\x1a\n", "PNG"), (b"Plain text.", "not a TIFF")],
)
def test_other_formats(path, content, cause):
    path.write_bytes(content)
    assert cause in refusal(path)


@pytest.mark.parametrize("kept", [0.3, 0.7, 0.995])
@pytest.mark.parametrize("writer", WRITERS)
def test_cut_files(path, writer, kept):
    WRITERS[writer](path)
    whole = path.read_bytes()
    path.write_bytes(whole[: int(kept * len(whole))])
    assert "truncated" in refusal(path)


@pytest.mark.parametrize(
    ("pages", "description", "cause"),
    [
        ([STACK[0], STACK[1, 3:]], None, "differ in size"),
        ([STACK[0], STACK[1].astype("f4")], None, "differ in sample type"),
        (STACK.astype(np.complex64), None, "complex"),
        (STACK, "ImageJ=1.5\nchannels=1e30\nslices=1e30", "truncated"),
        (STACK, "ImageJ=1.5\nchannels=-1\nslices=-5", "dimensions"),
        (STACK, '{"shape": [5, 44, 40]}', "does not match"),
        (STACK[:4], '{"shape": [2, 2, 40, 44]}', "depth, channels or time"),
        (STACK, '{"shape": [5, 40, 44], "axes": "T', "JSON is damaged"),
        (STACK, "<OME><Image>", "OME-XML is damaged"),
        (STACK, '<!DOCTYPE OME [<!ENTITY z "5">]>' + ome_xml(('SizeZ="&z;"', "")), "damaged"),
        (STACK, '<OME><BinaryOnly MetadataFile="a.ome"/></OME>', "another file"),
        (STACK, ome_xml(('SizeZ="6"', "<TiffData/>")), "truncated"),
        (STACK, ome_xml(('SizeZ="0"', "<TiffData/>")), "no valid dimensions"),
        (STACK, ome_xml(('SizeZ="5"', '<TiffData IFD="-1"/>')), "outside the image"),
    ],
)
def test_pages_that_are_no_image(path, pages, description, cause):
    write_pages(path, pages, description)
    assert cause in refusal(path)


@pytest.mark.parametrize(("side", "cause"), [(2_000_000_000, "too large"), (50_000, "truncated")])
def test_a_header_that_claims_too_much(path, side, cause):
    tifffile.imwrite(path, STACK[0], **GREY)
    with tifffile.TiffFile(path, mode="r+") as file:
        for tag in ("ImageWidth", "ImageLength", "RowsPerStrip"):
            file.pages.first.tags[tag].overwrite(side, dtype=4)
    assert cause in refusal(path)


def test_tiles_far_larger_than_the_page(path):
    write_pages(path, STACK, tile=(16, 16), compression="lzw")
    with tifffile.TiffFile(path, mode="r+") as file:
        file.pages[1].tags["TileWidth"].overwrite(2**24, dtype=4)
    assert "tiles of 16777216 x 16" in refusal(path)


@pytest.mark.parametrize("writer", WRITERS)
def test_a_corrupt_header_never_crashes(path, writer):
    WRITERS[writer](path)
    whole, rng = np.fromfile(path, "u1"), np.random.default_rng(2)
    for _ in range(10):
        corrupt = whole.copy()
        corrupt[rng.integers(8, 300, 3)] = rng.integers(0, 256, 3)
        corrupt.tofile(path)
        done = programs.hbip_filter("--op", "copy", path, path.with_name("out.tif"))
        assert done.returncode == 0 or done.stderr.startswith("hbip-filter: "), done.stderr
