"""The making of the benchmark page, with sections that measure nothing."""

import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

sys.path.append(str(Path(__file__).parents[2] / "bench"))

import measure
import page
import writing
from workspace import Workspace, remembered


@pytest.fixture
def work(tmp_path):
    return Workspace(tmp_path, tmp_path / "page.md", threads=1)


@pytest.fixture
def define(monkeypatch):
    def define(name, markdown, programs=()):
        module = SimpleNamespace(PROGRAMS=programs, markdown=markdown)
        monkeypatch.setitem(sys.modules, f"sections.{name}", module)

    return define


def headings(work):
    return [line for line in work.page.read_text().splitlines() if line.startswith("## ")]


def test_only_the_named_sections_change_and_they_keep_their_order(work, define):
    for name in ("hosts", "quality", "speed"):
        page.replace_section(work.page, name, f"## old {name}")
    define("speed", lambda _: "## new speed")
    assert page.update(work, ["speed"]) == []
    assert headings(work) == ["## old quality", "## new speed", "## old hosts"]


def test_a_section_that_cannot_run_is_named_and_stays(work, define, monkeypatch, capsys):
    names = ["quality", "speed", "lasso", "hosts"]
    for name in names:
        page.replace_section(work.page, name, f"## old {name}")
    define("quality", lambda _: "## new quality", ("no-such-peer",))
    define("speed", lambda _: measure.run("false"))
    monkeypatch.setitem(sys.modules, "celer", None)
    define("hosts", lambda _: "## new hosts")
    assert sorted(page.update(work, names)) == ["lasso", "quality", "speed"]
    assert headings(work) == ["## old quality", "## old speed", "## old lasso", "## new hosts"]
    errors = capsys.readouterr().err
    assert "quality needs no-such-peer on PATH" in errors
    assert "lasso needs the Python package celer" in errors


def test_the_committed_page_has_the_present_introduction():
    assert page.PAGE.read_text().startswith(page.INTRODUCTION)


def test_losses_follow_the_figures():
    leads, ratios = {"a": 1.0, "b": -0.25, "c": -2.0}, {"d": 0.5, "e": 1.5}
    text = writing.losses([*writing.behind("X", leads), *writing.above_one("Slower", ratios)])
    assert text.splitlines()[2:] == [
        "- Behind X: b, by 0.25 dB; c, by 2.00 dB.",
        "- Slower: e (1.50 times).",
    ]
    assert "nowhere" in writing.losses(writing.behind("X", {"a": 1.0}))


def test_a_result_is_computed_once(tmp_path):
    assert [remembered(tmp_path / "kept.json", lambda n=n: n) for n in (1, 2)] == [1, 1]


def test_a_run_ends_at_its_limit():
    with pytest.raises(TimeoutError):
        measure.run("sleep", 10, limit=0.1)
