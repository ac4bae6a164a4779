"""Deconvolution with default settings, against each peer at its best iteration."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean, geometric_mean

import plots
import simulate
import stacks
from measure import Trial
from peers import richardson_lucy
from peers.deconwolf import DECONWOLF
from peers.iterative import Curve, Peer
from workspace import SEED, Workspace
from writing import Loss, behind, figure, losses, paragraph, section, size, table

PROGRAMS = ("dw", "hbip-host-itk")
PEERS = (DECONWOLF, *richardson_lucy.PEERS)
CAPS = (1, 4, 12)
TIMED_ITERATIONS = 16


@dataclass(frozen=True)
class Contest:
    name: str
    own: Trial
    curves: dict[Peer, Curve]
    lines: dict[str, plots.Line]

    def lead(self, peer: Peer) -> float:
        return self.own.decibels - self.curves[peer].best

    def time_ratio(self, peer: Peer) -> float:
        """Of the default run over the peer's time to its best."""
        line = self.lines[peer.name]
        return self.own.seconds / float(line.seconds[line.marked])


def contest(stack: stacks.Stack, threads: int) -> Contest:
    own = stack.trial(threads)
    lines = {"hbip": plots.capped_runs({n: stack.trial(threads, iterations=n) for n in CAPS}, own)}
    curves = {peer: peer.curve(stack, threads) for peer in PEERS}
    for peer, curve in curves.items():
        _, lines[peer.name] = peer.race(stack, threads, min(len(curve.decibels), TIMED_ITERATIONS))
    return Contest(stack.name, own, curves, lines)


def results(contests: list[Contest]) -> str:
    rows = [
        (c.name, f"{c.own.decibels:.2f}", f"{c.lead(DECONWOLF):+.2f}", *c.curves.values())
        for c in contests
    ]
    leads = [f"{fmean(c.lead(peer) for c in contests):+.2f}" for peer in PEERS]
    titles = ("Case", "hbip", "Lead over deconwolf", *PEERS)
    return table(titles, [*rows, ("hbip's mean lead", "", "", *leads)])


def lost(contests: list[Contest]) -> Iterator[Loss]:
    for peer in PEERS:
        yield from behind(peer.name, {c.name: c.lead(peer) for c in contests})
    for peer in PEERS:
        if ratios := [c.time_ratio(peer) for c in contests if c.time_ratio(peer) > 1]:
            cases = f"{len(ratios)} cases, typically {figure(geometric_mean(ratios))} times"
            yield "A default run is slower than a peer to its best", f"{peer.name} ({cases})"


def markdown(work: Workspace) -> str:
    contests = [contest(stacks.simulated(work, name), work.threads) for name in simulate.CASES]
    return section(
        "Deconvolution: quality",
        paragraph(f"""
            PSNR in dB on the specimens of `bench/simulate.py`, of {size(simulate.VOLUME)} or
            {size(simulate.PLANE[1:])}. They have seed {SEED}, on which nothing in hbip was fitted.
            Each peer gets the image without the camera's offset, and is stopped at the iteration
            (in brackets) that comes nearest to the truth, which a user cannot know. The last three
            are Richardson-Lucy on the CPU. ITK extends the image by itself, and the other two get
            it mirrored at its edges."""),
        results(contests),
        plots.quality_against_time(work, "quality", {c.name: c.lines for c in contests}),
        paragraph(f"""
            Dots mark hbip's default run and each peer's best. hbip's line is its runs under
            `--iterations`. hbip and deconwolf are timed as whole processes, and the others while
            they compute. A peer's times lie on the line through runs of 1 and of up to
            {TIMED_ITERATIONS} iterations."""),
        losses(lost(contests)),
    )
