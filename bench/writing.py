"""Pieces of Markdown."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from importlib import metadata

from measure import Cost, Trial

Row = Sequence[object]
Loss = tuple[str, str]  # Its kind, and the case.


def row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def table(titles: Row, rows: Iterable[Row] = ()) -> str:
    return "\n".join([row(*titles), "|" + "---|" * len(titles), *(row(*cells) for cells in rows)])


def paragraph(text: str, indent: str = "") -> str:
    words = " ".join(text.split())
    return textwrap.fill(words, 100, subsequent_indent=indent, break_on_hyphens=False)


def section(title: str, *blocks: str) -> str:
    return "\n\n".join([f"## {title}", *blocks])


def losses(found: Iterable[Loss]) -> str:
    """One line for each kind."""
    kinds: dict[str, list[str]] = {}
    for kind, case in found:
        kinds.setdefault(kind, []).append(case)
    if not kinds:
        return "hbip loses nowhere in this section."
    items = (paragraph(f"- {kind}: {'; '.join(cases)}.", "  ") for kind, cases in kinds.items())
    return "\n".join(["**Where hbip loses**", "", *items])


def behind(peer: str, leads: Mapping[str, float]) -> list[Loss]:
    """The cases whose lead, in dB, is negative."""
    return [(f"Behind {peer}", f"{case}, by {-x:.2f} dB") for case, x in leads.items() if x < 0]


def above_one(kind: str, ratios: Mapping[str, float]) -> list[Loss]:
    return [(kind, f"{case} ({figure(x)} times)") for case, x in ratios.items() if x >= 1.005]


def release(package: str) -> str:
    return f"{package} {metadata.version(package)}"


def size(shape: Iterable[int]) -> str:
    return " \N{MULTIPLICATION SIGN} ".join(map(str, shape))


def figure(value: float) -> str:
    """Three digits, or all that stand before the point."""
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def duration(seconds: float) -> str:
    return f"{figure(1000 * seconds)} ms" if seconds < 0.1 else f"{figure(seconds)} s"


def time_and_memory(cost: Cost) -> str:
    return f"{duration(cost.seconds)}, {cost.megabytes:.0f} MB"


def quality_and_time(trial: Trial) -> str:
    return f"{trial.decibels:.2f} dB, {duration(trial.seconds)}"


def print_row(*cells: object) -> None:
    print(row(*cells), flush=True)


def print_heading(*titles: str) -> None:
    print("\n" + table(titles))
