"""Where each channel's PSF comes from, and what is saved and reported of it."""

import numpy as np
import pytest
import simulate
import tifffile
from programs import refusal, save
from scenes import blobs, counts, distance, microscope
from scipy import signal

IMAGE = counts(blobs((48, 48)))
STACK = np.stack([IMAGE[:20, :20]] * 5)
QUICK = {"lam": 1, "eta": 1, "iterations": 1}
LENS = {"na": 1.2, "pixel_size": 0.06, "z_step": 0.2}


@pytest.fixture
def psf_of(restore, tmp_path):
    """The saved PSF and the result of a short run."""

    def attempt(source, **options):
        result = restore("deconv", source, save_psf=tmp_path / "saved.tif", **QUICK, **options)
        return tifffile.imread(tmp_path / "saved.tif"), result

    return attempt


def ome_file(path, channels, objective='LensNA="1.2" NominalMagnification="60"'):
    """One copy of IMAGE for each channel's attributes."""
    listed = "".join(f'<Channel ID="Channel:0:{i}" {c}/>' for i, c in enumerate(channels))
    description = (
        '<?xml version="1.0"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06">'
        f'<Instrument ID="Instrument:0"><Objective ID="Objective:0" {objective}/></Instrument>'
        '<Image ID="Image:0"><InstrumentRef ID="Instrument:0"/>'
        '<ObjectiveSettings ID="Objective:0" RefractiveIndex="1.34"/>'
        '<Pixels ID="Pixels:0" DimensionOrder="XYCZT" Type="uint16" SizeX="48" SizeY="48" '
        f'SizeZ="1" SizeC="{len(channels)}" SizeT="1" PhysicalSizeX="0.06" PhysicalSizeY="0.06">'
        f"{listed}<TiffData/></Pixels></Image></OME>"
    )
    pixels = np.stack([IMAGE] * len(channels))
    tifffile.imwrite(path, pixels, description=description, metadata=None, photometric="minisblack")
    return path


def test_each_channel_has_its_wavelength(psf_of, tmp_path):
    two = save(tmp_path / "two.tif", np.stack([IMAGE, IMAGE]), "CYX")
    psf, result = psf_of(two, wavelength="450,675", **LENS)
    assert psf.sum((1, 2)) == pytest.approx((1, 1), rel=1e-4)
    assert psf[0].max() / psf[1].max() == pytest.approx(1.5**2, rel=0.05)
    assert result.report["wavelength"] == [450, 675]
    assert np.array_equal(result.image[1], psf_of(IMAGE, wavelength=675, **LENS)[1].image)


def test_the_optics_come_from_the_file_and_options_override_them(psf_of, tmp_path):
    confocal = 'AcquisitionMode="LaserScanningConfocalMicroscopy" PinholeSize="61"'
    path = ome_file(
        tmp_path / "in.ome.tif",
        [
            f'EmissionWavelength="500" ExcitationWavelength="405" {confocal}',
            'EmissionWavelength="600" AcquisitionMode="WideField"',
            'Name="no wavelength"',
        ],
    )
    report = psf_of(path)[1].report
    assert report["psf-source"] == ["optics", "optics", "estimate"]
    assert report["modality"][:2] == ["confocal", "widefield"]
    assert report["wavelength"][:2] == [500, 600]
    assert (report["excitation"][0], report["immersion-index"][0]) == (405, 1.34)
    assert report["pinhole"][0] == pytest.approx(2)
    report = psf_of(path, na=1.1, wavelength=550)[1].report
    assert (report["psf-source"], report["na"], report["wavelength"]) == ("optics", 1.1, 550)


def test_impossible_optics_in_a_file_are_set_aside(psf_of, tmp_path):
    path = ome_file(tmp_path / "in.ome.tif", ['EmissionWavelength="500"'], 'LensNA="1.4"')
    result = psf_of(path)[1]
    assert result.report["psf-source"] == "estimate"
    assert "the NA is 1.4" in result.stderr


@pytest.mark.parametrize(
    ("options", "modality"),
    [
        ({"wavelength": 520}, "widefield"),
        ({"wavelength": 520, "pinhole": 0.7}, "confocal"),
        ({"wavelength": 520, "excitation": 920}, "two-photon"),
        ({"wavelength": 520, "sheet_thickness": 1.5}, "light-sheet"),
        (
            {"wavelength": 520, "modality": "confocal", "sample_index": 1.47, "depth": 30},
            "confocal",
        ),
    ],
)
def test_the_report_and_the_saved_psf_can_be_fed_back(psf_of, options, modality):
    psf, result = psf_of(STACK, **LENS, **options)
    assert result.report["modality"] == modality
    names = ["na", "wavelength", "immersion-index", "modality", "excitation", "pinhole"]
    names += ["sheet-thickness", "sample-index", "depth", "pixel-size", "z-step"]
    values = {name: result.report[name] for name in names if result.report[name] is not None}
    assert np.array_equal(psf_of(STACK, **values)[0], psf)
    assert (
        distance(psf_of(STACK, psf=psf, pixel_size=0.06, z_step=0.2)[1].image, result.image) < 1e-3
    )


@pytest.mark.parametrize(
    "optics", [simulate.WIDEFIELD, simulate.CONFOCAL], ids=lambda o: o.modality
)
def test_a_stack_shows_its_modality(psf_of, optics):
    data = microscope(simulate.filaments, (20, 64, 64), optics)[0]
    sizes = {"pixel_size": optics.pixel_um, "z_step": optics.z_step_um}
    result = psf_of(data, na=optics.na, wavelength=1000 * optics.wavelength_um, **sizes)[1]
    assert result.report["modality"] == optics.modality


def test_the_saved_psf_has_the_voxel_size_and_a_constant_channel_no_blur(psf_of, tmp_path):
    two = save(tmp_path / "two.tif", np.stack([STACK, 0 * STACK], 1), "ZCYX")
    psf = psf_of(two, wavelength=520, **LENS)[0]
    assert psf[:, 1].sum() == psf[:, 1].flat[psf[:, 1].size // 2] == 1
    with tifffile.TiffFile(tmp_path / "saved.tif") as file:
        assert file.imagej_metadata["spacing"] == pytest.approx(0.2)
        assert file.pages.first.resolution == pytest.approx((1 / 0.06, 1 / 0.06))


def test_a_field_of_beads_at_several_depths(psf_of):
    truth = simulate.scalar_psf(simulate.CONFOCAL, (13, 21, 21))
    points = np.zeros((24, 96, 96))
    for place in [(9, 20, 22), (12, 25, 70), (14, 66, 30), (11, 72, 75)]:
        points[place] = 20000 / truth.max()
    field = counts(100 + signal.fftconvolve(points, truth, "same"))
    psf, result = psf_of(np.concatenate([STACK] * 3), psf=field)
    assert "4 of 4 beads" in result.stderr
    assert signal.correlate(psf, truth, "same")[*(n // 2 for n in psf.shape)] == pytest.approx(
        np.linalg.norm(psf) * np.linalg.norm(truth), rel=0.003
    )
    assert psf.max() == pytest.approx(truth.max(), rel=0.05)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"wavelength": "461,520"}, "2 values, but the image has 1 channel"),
        ({"wavelength": 920, "modality": "two-photon"}, "excitation"),
        ({"wavelength": 520, "modality": "light-sheet"}, "sheet-thickness"),
        ({"wavelength": 520, "depth": 10}, "sample-index"),
        ({"wavelength": 520, "modality": "confocal", "excitation": 920}, "excitation is 920"),
    ],
)
def test_refusals_name_their_cause(tmp_path, options, cause):
    assert cause in refusal(tmp_path, "deconv", IMAGE, **LENS, **options)
