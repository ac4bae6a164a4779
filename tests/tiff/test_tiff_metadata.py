"""Channel names and optics survive a copy, and whatever does not is named."""

import numpy as np
import ome_types
import programs
import pytest
import tifffile
from copying import HYPER, STACK, copy, write_hyperstack, write_pages

NAMES = ["DAPI", '<Image Name="x"/> & ]]>', "α-tubulin 🔬\\"]  # noqa: RUF001
TWO_OBJECTIVES = """<OME><Instrument>
  <Objective ID="Objective:0" LensNA="0.3" Immersion="Air"/>
  <Objective ID="Objective:1" LensNA="1.2" Immersion="Water" NominalMagnification="60"/>
</Instrument><Image>{settings}
  <Pixels SizeX="44" SizeY="40" SizeC="2" DimensionOrder="XYCZT">
    <Channel Name="GFP" EmissionWavelength="0.51" EmissionWavelengthUnit="um"
      ExcitationWavelength="488" PinholeSize="0.05" PinholeSizeUnit="mm"
      AcquisitionMode="SpinningDiskConfocal"/>
    <Channel Name="RFP" EmissionWavelength="-1" AcquisitionMode="STED"/>
    {blocks}
  </Pixels>
</Image></OME>"""


def as_ome(source, output, *words):
    """Returns the output's Image and whole description, once they have passed the schema."""
    done = programs.hbip_filter("--op", "copy", *words, source, output)
    assert done.returncode == 0, done.stderr
    ome = ome_types.from_xml(tifffile.tiffcomment(output), validate=True)
    return ome.images[0], ome


def names_in(path):
    image, _ = as_ome(path, path.with_name("names.ome.tif"))
    return [channel.name for channel in image.pixels.channels]


@pytest.mark.parametrize(("name", "stored"), [("a.ome.tif", "float32"), ("B.OME.TIFF", "uint16")])
def test_ome_output_keeps_axes_voxel_and_names(path, name, stored):
    metadata = {"unit": "nm", "spacing": 300, "finterval": 2.5, "Labels": NAMES * 10}
    write_hyperstack(path, metadata=metadata, resolution=(1 / 100, 1 / 125))
    output = path.with_name(name)
    pixels = as_ome(path, output, "--type", stored)[0].pixels
    voxel = pixels.physical_size_x, pixels.physical_size_y, pixels.physical_size_z
    assert (*voxel, pixels.time_increment) == pytest.approx((0.1, 0.125, 0.3, 2.5))
    assert [channel.name for channel in pixels.channels] == NAMES
    with tifffile.TiffFile(output) as file:
        series = file.series[0]
        assert (series.kind, series.axes, series.dtype) == ("ome", "TZCYX", stored)
        assert np.array_equal(series.asarray(), HYPER.swapaxes(1, 2))
    back = copy(output)
    assert back.holds(HYPER)
    assert (back.metadata["Labels"], back.stderr) == (NAMES * 10, "")


@pytest.mark.parametrize(("stated", "index"), [('RefractiveIndex="1.34"', 1.34), ("", 1.333)])
def test_the_optics_are_kept_in_ome_and_missed_aloud_in_imagej(path, stated, index):
    settings = f'<ObjectiveSettings ID="Objective:1" {stated}/>'
    write_pages(path, STACK[:2], TWO_OBJECTIVES.format(settings=settings, blocks=""))
    image, ome = as_ome(path, path.with_name("out.ome.tif"))
    (objective,) = ome.instruments[0].objectives
    assert (objective.lens_na, objective.nominal_magnification) == (1.2, 60)
    assert image.objective_settings.refractive_index == index
    assert [
        (c.emission_wavelength, c.excitation_wavelength, c.pinhole_size, c.acquisition_mode.value)
        for c in image.pixels.channels
    ] == [(510, 488, 50, "SpinningDiskConfocal"), (None, None, None, "Other")]
    assert ".ome.tif keeps them" in copy(path).stderr


def test_one_of_two_objectives_is_not_guessed(path):
    write_pages(path, STACK[:2], TWO_OBJECTIVES.format(settings="", blocks=""))
    assert as_ome(path, path.with_name("out.ome.tif"))[1].instruments == []


def test_each_file_of_a_set_has_its_own_channel(tmp_path):
    folder = tmp_path / "set"
    folder.mkdir()
    for channel in range(2):
        xml = TWO_OBJECTIVES.format(settings="", blocks=f'<TiffData IFD="0" FirstC="{channel}"/>')
        write_pages(folder / f"cell_c{channel}.tif", STACK[:1], xml)
    assert names_in(folder) == ["GFP", "RFP"]
    assert names_in(folder / "cell_c1.tif") == ["RFP"]


@pytest.mark.parametrize("byteorder", "<>")
@pytest.mark.parametrize("repeats", [1, 10])
def test_imagej_labels_name_the_channels(path, byteorder, repeats):
    labels = [f"{name}\nexposure=5" for name in NAMES] * repeats
    write_hyperstack(path, metadata={"Labels": labels}, byteorder=byteorder)
    assert names_in(path) == NAMES


def test_what_else_imagej_stored_is_named(path):
    labels = [f"plane {i}" for i in range(30)]
    write_hyperstack(path, metadata={"Labels": labels, "Info": "fixed", "Overlays": [b"Iout" * 20]})
    result = copy(path)
    assert "Labels" not in result.metadata
    for part in ("slice labels", "Info text", "overlay"):
        assert f"left out its {part}" in result.stderr


def test_limits_on_names_are_announced(path):
    channels = {"Name": ["é" * 100] + [f"band {i}" for i in range(1, 66)]}
    pixels = np.zeros((66, 2, 2), np.uint8)
    tifffile.imwrite(path, pixels, ome=True, metadata={"axes": "CYX", "Channel": channels})
    result = copy(path)
    assert result.metadata["Labels"] == ["é" * 63, *channels["Name"][1:64], "", ""]
    assert "shortened" in result.stderr
    assert "first 64 channels" in result.stderr
