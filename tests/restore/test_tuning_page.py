"""--tune: the values that it chooses, and the page that it writes."""

import base64
import os
import subprocess

import imagecodecs
import numpy as np
import pytest
import tifffile
from lxml import html
from programs import hbip_filter, refusal, run, save
from scenes import blobs, counts, gain_db, gaussian
from scipy import signal

PSF = gaussian((11, 11), (5, 5), 1.5)
SPECIMEN = blobs((170, 190))
TRUTH = SPECIMEN[5:-5, 5:-5]
DATA = counts(signal.fftconvolve(SPECIMEN, PSF, "valid"))
CAMERA = {"offset": 0, "gain": 1, "read_noise": 0.5, "threads": 1}


def read_page(path):
    return html.fromstring(path.read_bytes().decode(errors="replace"))


def tune(folder, op="deconv", source=DATA, **options):
    options |= {"psf": PSF} if op == "deconv" else {}
    result = run(folder, op, source, tune=folder / "page.html", **CAMERA, **options)
    return result, read_page(folder / "page.html")


def scores(page, judge, kind="cell"):
    """By eta and lambda."""
    cells = page.xpath(f"//figure[@class='{judge}']//g[@class='{kind}']")
    return {tuple(map(float, c[0].text.split()[1::2])): float(c[2].text) for c in cells}


def pictures(element):
    sources = element.xpath(".//img/@src")
    return [imagecodecs.png_decode(base64.b64decode(s.split(",")[1])) for s in sources]


def values(result):
    return result.report["eta"], result.report["lambda"]


@pytest.fixture(scope="module")
def blind(tmp_path_factory):
    return tune(tmp_path_factory.mktemp("blind"))


@pytest.fixture(scope="module")
def guided(tmp_path_factory):
    return tune(tmp_path_factory.mktemp("guided"), reference=0.01 * TRUTH + 7)


def test_the_best_cell_is_used_and_each_eta_brackets_its_lambda(blind):
    result, page = blind
    misfit = scores(page, "hold-out")
    finals = scores(page, "hold-out", "final")
    assert finals[values(result)] == min(finals.values())
    etas = {eta for eta, _ in misfit}
    assert len(etas) == 7
    for eta in etas:
        column = [score for cell, score in sorted(misfit.items()) if cell[0] == eta]
        assert min(column) < min(column[0], column[-1])
        assert [misfit[cell] for cell in finals if cell[0] == eta] == [min(column)]


def test_the_blind_choice_is_nearly_as_good_as_the_truths(blind, guided):
    assert gain_db(guided[0].image, blind[0].image, TRUTH) < 0.7


def test_a_reference_in_any_units_decides_and_its_psnr_is_right(guided):
    result, page = guided
    psnr = scores(page, "reference", "final")
    assert psnr[values(result)] == max(psnr.values())
    line = np.polyfit(result.image.ravel(), TRUTH.ravel(), 1)
    error = np.std(np.polyval(line, result.image) - TRUTH)
    # The map's fits lack the held-out eighth of the data.
    assert 20 * np.log10(np.ptp(TRUTH) / error) == pytest.approx(max(psnr.values()), abs=1)


def test_the_pictures_show_the_input_the_output_and_even_noise(blind):
    result, page = blind
    recorded, restored, residual = pictures(page)[:3]
    assert np.corrcoef(recorded[..., 0].ravel(), DATA.ravel())[0, 1] > 0.99
    assert np.corrcoef(restored[..., 0].ravel(), result.image.ravel())[0, 1] > 0.99
    assert abs(np.corrcoef(residual[..., 0].ravel(), TRUTH.ravel())[0, 1]) < 0.1
    caption = page.xpath("//figcaption[b='Residual']")[0].text_content()
    assert 0.85 < float(caption.split()[1]) < 1.05


def test_the_page_is_complete_and_needs_no_other_file(guided):
    _, page = guided
    assert b"{{" not in html.tostring(page)
    assert all(link.startswith("data:") for _, _, link, _ in page.iterlinks())
    assert not page.xpath("//script")
    assert len(page.xpath("//g[contains(@class, 'cost')]")) == 2 * 7


@pytest.mark.parametrize(
    "name", ["<b id=x>a&amp; 'b' \"$(touch c)\" {{title}} é.tif", "-a\nb\udcff'.tif"]
)
def test_any_name_stays_text_and_the_command_repeats_the_output(tmp_path, name):
    save(tmp_path / name, DATA[:32, :32])
    options = ["--op=denoise", "--threads=1", "--eta=auto", "--region=0,0,16,16", "--tune=p.html"]
    assert hbip_filter(*options, "--", name, "out.tif", cwd=tmp_path).returncode == 0
    page = read_page(tmp_path / "p.html")
    assert page.xpath("//h1")[0].text_content() == "Tuning " + name.replace("\udcff", "\ufffd")
    tuned = tifffile.imread(tmp_path / "out.tif")
    for made in ("out.tif", "p.html"):
        (tmp_path / made).unlink()
    subprocess.run(["bash", "-c", page.xpath("//pre")[0].text_content()], cwd=tmp_path, check=True)
    assert np.array_equal(tifffile.imread(tmp_path / "out.tif"), tuned)
    assert sorted(os.listdir(tmp_path)) == sorted([name, "out.tif"])


def test_each_channel_has_its_section_and_its_values(tmp_path):
    names = ["<i>DAPI</i>", "GFP & co"]
    channels = np.stack([counts(TRUTH[:40, :40] / 8), counts(TRUTH[:40, :40] * 8)])
    source = tmp_path / "two.ome.tif"
    tifffile.imwrite(source, channels, metadata={"axes": "CYX", "Channel": {"Name": names}})
    result, page = tune(tmp_path, "denoise", source, eta=0.3)
    assert len(page.xpath("//section")) == 2
    for index, section in enumerate(page.xpath("//section")):
        assert section.xpath("h2")[0].text_content() == f"Channel {index + 1} {names[index]}"
        strength = np.broadcast_to(result.report["lambda"], 2)[index]
        assert f"--lambda {strength:g} " in section.xpath("pre")[0].text_content()


def test_the_report_serves_as_settings_without_the_reference(guided, tmp_path):
    settings = guided[0].path.with_name("report.json")
    again = run(tmp_path, "deconv", DATA, settings=settings, threads=1)
    assert np.array_equal(again.image, guided[0].image)
    assert again.report["reference"] is None
    page = tmp_path / "page.html"
    assert "nothing to tune" in refusal(tmp_path, "deconv", DATA, settings=settings, tune=page)


def test_a_region_serves_in_an_image_that_would_be_planned_from_a_sample(tmp_path):
    source = np.tile(DATA, (10, 8))
    assert source.size > 2**21
    _, page = tune(tmp_path, "denoise", source, region="900,800,48,48", eta=0.3, iterations=1)
    assert "from x = 900, y = 800" in page.text_content()


def test_a_region_of_a_stack_is_shown_in_xy_and_xz(tmp_path):
    stack = counts(np.broadcast_to(TRUTH[:40, :56], (8, 40, 56)))
    source = save(tmp_path / "stack.tif", stack, "ZYX")
    _, page = tune(tmp_path, "denoise", source, region="30,20,1,24,16,6", eta=0.3)
    xy, xz = (picture[..., 0] for picture in pictures(page)[:2])
    box = stack[1:7, 20:36, 30:54]
    assert (xy.shape, xz.shape) == ((16, 24), (6, 24))
    assert max(np.corrcoef(xy.ravel(), plane.ravel())[0, 1] for plane in box) > 0.995
    assert max(np.corrcoef(xz.ravel(), box[:, y].ravel())[0, 1] for y in range(16)) > 0.995


def test_a_stand_in_for_an_eta_of_0_is_pointed_out(tmp_path):
    result, page = tune(tmp_path, "denoise", DATA[:24, :24], eta=0)
    assert result.report["eta"] == 0
    assert "your η = 0." in page.text_content()


def test_a_page_is_for_one_input(tmp_path):
    inputs = [save(tmp_path / name, DATA) for name in ("a.tif", "b.tif")]
    done = hbip_filter("--op", "denoise", "--tune", "p.html", *inputs, "out/", cwd=tmp_path)
    assert done.returncode != 0
    assert "only one input" in done.stderr


@pytest.mark.parametrize(("option", "axis"), [("eta", 0), ("lam", 1)])
def test_a_given_value_is_held(tmp_path, option, axis):
    result, page = tune(tmp_path, source=DATA[:40, :40], **{option: 0.375})
    swept = scores(page, "hold-out")
    assert {cell[axis] for cell in swept} == {values(result)[axis]} == {0.375}
    assert len(swept) >= 5


@pytest.mark.parametrize(
    ("op", "options", "cause"),
    [
        ("copy", {}, "no tuning page"),
        ("denoise", {"eta": 1, "lam": 1}, "nothing to tune"),
        ("denoise", {"region": "1,2,3"}, "X,Y,WIDTH,HEIGHT"),
        ("denoise", {"region": "170,0,20,20"}, "leaves the image along x"),
        ("denoise", {"region": "0,0,4,4"}, "too few pixels"),
        ("denoise", {"reference": TRUTH[1:]}, "the reference is 180 x 159"),
        ("denoise", {"reference": TRUTH * 0}, "reference is constant"),
    ],
)
def test_refusals_leave_no_page(tmp_path, op, options, cause):
    assert cause in refusal(tmp_path, op, DATA, tune=tmp_path / "page.html", **options)
    assert not (tmp_path / "page.html").exists()


def test_a_reference_needs_a_page_and_a_page_spares_the_input(tmp_path):
    assert "only for --tune" in refusal(tmp_path, "denoise", DATA, reference=TRUTH)
    assert "would overwrite" in refusal(tmp_path, "denoise", DATA, tune=tmp_path / "in.tif")
