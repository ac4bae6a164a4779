"""Plots of quality against time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib import pyplot, ticker
from measure import Trial
from workspace import Workspace

COLUMNS = 4
DECIBELS_SHOWN = 10


@dataclass(frozen=True)
class Line:
    seconds: Sequence[float] | np.ndarray
    decibels: Sequence[float]
    marked: int


def capped_runs(trials: Mapping[int, Trial], default: Trial) -> Line:
    """hbip's runs by their cap on the iterations, and then the default one, which is marked."""
    runs = [*(trials[cap] for cap in sorted(trials)), default]
    return Line([run.seconds for run in runs], [run.decibels for run in runs], len(runs) - 1)


def quality_against_time(
    work: Workspace, name: str, panels: Mapping[str, Mapping[str, Line]]
) -> str:
    """Draws a panel for each case, with a line for each program, and returns the Markdown."""
    rows = -(-len(panels) // COLUMNS)
    figure, grid = pyplot.subplots(
        rows, COLUMNS, figsize=(12, 2.8 * rows + 0.5), layout="constrained"
    )
    for axes, (title, lines) in zip(grid.flat, panels.items(), strict=False):
        for program, line in lines.items():
            axes.plot(line.seconds, line.decibels, "-o", markevery=[line.marked], label=program)
        top = max(max(line.decibels) for line in lines.values())
        bottom = min(top - DECIBELS_SHOWN, *(max(line.decibels) - 1 for line in lines.values()))
        axes.set(title=title, xscale="log", ylim=(bottom, top + 0.5))
        axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 3)))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter(ticker.NullFormatter())
        axes.grid(alpha=0.3)
    figure.supxlabel("Seconds")
    figure.supylabel("PSNR, dB")
    figure.legend(*grid.flat[0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    path = work.page.parent / "images" / f"benchmark-{name}.png"
    path.parent.mkdir(exist_ok=True)
    figure.savefig(path, dpi=80)
    pyplot.close(figure)
    return f"![PSNR against time, for each case](images/{path.name})"
