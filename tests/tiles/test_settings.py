"""A report, given as --settings, is applied unchanged."""

import json

import numpy as np
import pytest
import tifffile
from programs import refusal, save
from scenes import blobs, counts, distance, gaussian

VALUES = ["offset", "gain", "read-noise", "lambda", "eta", "z-weight", "prior-on", "solver"]
PSF = gaussian((11, 11), (5, 5), 1.5)


def scene(brightness=1, seed=3):
    return 100 + 2 * counts(brightness * blobs((64, 64)), seed)


def keep(folder, report):
    (folder / "settings.json").write_text(json.dumps(report))
    return folder / "settings.json"


def values(result):
    return {key: result.report[key] for key in VALUES}


def test_each_channel_keeps_its_values_and_its_estimated_psf(tmp_path, restore):
    first = restore("deconv", save(tmp_path / "a.tif", np.stack([scene(), scene(5)]), "CYX"))
    assert len(set(first.report["lambda"])) == 2
    other = save(tmp_path / "b.tif", np.stack([scene(3, 7), scene(9, 8)]), "CYX")
    second = restore("deconv", other, settings=keep(tmp_path, first.report))
    assert values(second) == values(first) != values(restore("deconv", other))
    assert second.report["psf-estimate"] == first.report["psf-estimate"]
    assert second.report["inferred"] == first.report["inferred"]
    assert "for 2 channels, but the image has 1" in refusal(
        tmp_path, "deconv", scene(), settings=tmp_path / "settings.json"
    )


def test_the_estimated_psf_is_the_same_to_the_pixel(tmp_path, restore):
    first = restore("deconv", scene(), save_psf=tmp_path / "a.tif")
    restore(
        "deconv", scene(4, 9), settings=keep(tmp_path, first.report), save_psf=tmp_path / "b.tif"
    )
    np.testing.assert_allclose(*(tifffile.imread(tmp_path / n) for n in ["a.tif", "b.tif"]), 1e-6)


@pytest.mark.parametrize(("given", "baseline"), [({}, 0), ({"offset": 100}, 100)])
def test_only_a_given_offset_is_removed(tmp_path, restore, given, baseline):
    first = restore("deconv", scene(), psf=PSF, **given)
    again = restore("deconv", scene(), settings=keep(tmp_path, first.report))
    assert distance(again.image, first.image) < 0.02
    assert again.image.mean() == pytest.approx(scene().mean() - baseline, rel=0.02)


def test_the_command_line_wins(tmp_path, restore):
    first = restore("denoise", scene(), frame="tv")
    settings = keep(tmp_path, first.report)
    second = restore("denoise", scene(4), settings=settings, eta=0.5, gain="auto", frame="haar")
    assert (second.report["eta"], second.report["frame"]) == (0.5, "haar")
    assert second.report["lambda"] == first.report["lambda"]
    assert second.report["gain"] != first.report["gain"]


def test_op_and_psf_come_along_but_resources_and_outputs_do_not(tmp_path, call):
    save(tmp_path / "in.tif", scene())
    save(tmp_path / "psf.tif", PSF)
    own = "--memory 1G --theta t.tif --threads 2"
    call(f"--op deconv --psf psf.tif {own} --report a.json in.tif a.tif")
    (tmp_path / "t.tif").unlink()
    (tmp_path / "sub").mkdir()
    line = "--settings ../a.json --report ../b.json ../in.tif b.tif"
    assert call(line, tmp_path / "sub").returncode == 0
    report = json.loads((tmp_path / "b.json").read_text())
    assert (report["op"], report["psf"]) == ("deconv", str(tmp_path / "psf.tif"))
    assert (report["threads"], report["memory"], report["theta"]) == (1, "auto", None)
    assert not list(tmp_path.rglob("t.tif"))

    assert "would overwrite the psf" in call("--settings a.json in.tif psf.tif").stderr
    assert "overwrite the settings" in call("--settings a.json --report a.json in.tif c.tif").stderr
    (tmp_path / "psf.tif").rename(tmp_path / "moved.tif")
    assert "give --psf" in call("--settings a.json in.tif c.tif").stderr
    assert call("--settings a.json --psf moved.tif in.tif c.tif").returncode == 0


def test_an_image_keeps_its_own_voxel_size(tmp_path, restore):
    first = restore("denoise", save(tmp_path / "a.tif", scene(), pixel_size=0.1))
    other = save(tmp_path / "b.tif", scene(), pixel_size=0.2)
    second = restore("denoise", other, settings=keep(tmp_path, first.report))
    assert second.report["pixel-size"] == pytest.approx(0.2)
    assert "made for a pixel-size of 0.1" in second.stderr


def test_the_optics_of_another_file_get_a_notice(tmp_path, restore):
    def recorded(name, emission):
        metadata = {"axes": "CYX", "PhysicalSizeX": 0.1, "PhysicalSizeY": 0.1}
        metadata["Channel"] = {"EmissionWavelength": emission}
        tifffile.imwrite(tmp_path / name, np.stack([scene(), scene(2)]), metadata=metadata)
        return tmp_path / name

    first = restore("deconv", recorded("a.ome.tif", [460, 520]), na=1.2, lam=1, eta=1)
    second = restore(
        "deconv", recorded("b.ome.tif", [460, 670]), settings=keep(tmp_path, first.report)
    )
    assert "made for a wavelength of 520 nm, but this image has 670" in second.stderr
    assert second.stderr.count("were made for") == 1


def test_optics_come_along(tmp_path, restore):
    image = save(tmp_path / "a.tif", np.stack([scene(), scene(2)]), "CYX", pixel_size=0.1)
    first = restore("deconv", image, na=1.2, wavelength="450,600", modality="confocal")
    second = restore("deconv", image, settings=keep(tmp_path, first.report))
    for key in ["na", "wavelength", "excitation", "pinhole", "immersion-index", "psf-source"]:
        assert second.report[key] == first.report[key]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": 3, "op": "denoise"}', "format 3"),
        ('{"op": "denoise"}', "no report"),
        ("[1, 2", "not JSON"),
        ('{"format": 1, "op": "deconv"}', "for deconv, not for denoise"),
        ('{"format": 1, "op": "denoise", "eta": -1}', "eta must be"),
        ('{"format": 1, "op": "denoise", "eta": [1, {}]}', "eta must be"),
        ('{"format": 1, "op": "denoise", "eta": []}', "for 0 channels"),
        ('{"format": 1, "op": "denoise", "lamda": 1}', 'did you mean "lambda"'),
    ],
)
def test_bad_settings_are_named(tmp_path, text, cause):
    (tmp_path / "s.json").write_text(text)
    assert cause in refusal(tmp_path, "denoise", scene(), settings=tmp_path / "s.json")


@pytest.mark.parametrize(("lam", "steering"), [("2", 0), ('"auto"', 5), ("null", 5)])
def test_only_a_lambda_of_format_1_turns_steering_off(tmp_path, restore, lam, steering):
    (tmp_path / "s.json").write_text(f'{{"format": 1, "op": "denoise", "lambda": {lam}}}')
    report = restore("denoise", scene(), settings=tmp_path / "s.json").report
    assert report["steering"] == steering


def test_a_byte_order_mark_is_passed_over(tmp_path, restore):
    (tmp_path / "s.json").write_text('{"format": 1, "op": "denoise", "eta": 2}', "utf-8-sig")
    assert restore("denoise", scene(), settings=tmp_path / "s.json").report["eta"] == 2
