"""Reproduce the claims of both papers with the hbip-solve on PATH: a table, and two plots.

usage: papers.py docs/images
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter
from regression import fit, observe, spikes, squared_error
from writing import print_heading, print_row

Generator = np.random.Generator
SIZES = (100, 200, 400, 800)
TOLERANCE = 1e-9  # Far below the statistical error.


def listed(values: object, form: str = ".3g") -> str:
    return ", ".join(format(value, form) for value in np.ravel(np.asarray(values)))


def rate(
    rng: Generator, truth: np.ndarray, sizes: tuple[int, ...], trials: int, **options: object
) -> np.ndarray:
    """The mean squared error at each n, with the paper's lambda."""

    def trial(n: int) -> float:
        matrix, y = observe(rng, n, truth)
        found = fit(y, matrix=matrix, rule="paper", eta=1e-6, tolerance=TOLERANCE, **options)
        return squared_error(found.u, truth)

    return np.array([np.mean([trial(n) for _ in range(trials)]) for n in sizes])


def corollaries(rng: Generator, trials: int, panel: Axes) -> None:
    j = np.arange(1, 1001)
    steps = np.repeat([0.0, 20, 0], [100, 2, 154])
    cases: list[tuple[str, str, float, np.ndarray, tuple[int, ...], dict[str, object]]] = [
        ("4.2", "5 spikes of height 5", 1, spikes(np.full(5, 5.0)), SIZES, {}),
        ("4.4", "u_j = 5/j²", 0.75, 5 / j**2, SIZES, {}),
        ("4.4", "u_j = 5/j", 0.5, 5 / j, SIZES, {}),
        (
            "4.6",
            "2 of 200 groups of 5",
            1,
            spikes(np.full(10, 5.0)),
            SIZES,
            {"groups": (j - 1) // 5},
        ),
        ("4.8", "Haar, d = 256", 1, steps, (60, 120, 240, 480), {"penalty": "haar", "levels": 2}),
    ]
    for number, setting, theory, truth, sizes, options in cases:
        errors = rate(rng, truth, sizes, trials, **options)
        slope = -np.polyfit(np.log(sizes), np.log(errors), 1)[0]
        print_row(f"Corollary {number}", setting, f"slope {slope:.2f}", theory)
        (line,) = panel.loglog(sizes, errors, "o", label=f"{number}: {setting}")
        shape = np.array(sizes, float) ** -theory
        panel.plot(sizes, shape * np.exp(np.mean(np.log(errors / shape))), color=line.get_color())
    panel.set(xlabel="n", ylabel="squared error", title="Rates (lines have the theory's slope)")
    panel.set_xticks(SIZES, map(str, SIZES))
    panel.xaxis.set_minor_formatter(NullFormatter())
    panel.set_ylim(bottom=panel.get_ylim()[0] / 4)
    panel.legend(fontsize="small", ncols=2, loc="lower left")


def error_against_eta(rng: Generator, trials: int) -> None:
    truth, etas, errors = spikes(np.full(10, 3.0)), (0.1, 0.01, 0.001, 0), []
    for _ in range(trials):
        matrix, y = observe(rng, 200, truth)
        path = fit(y, matrix=matrix, rule="paper", eta=",".join(map(str, etas))).path
        errors.append([squared_error(u, truth) for u in path.T])
    setting = f"n = 200, 10 spikes of height 3, η = {listed(etas)}"
    print_row("Error² against η", setting, listed(np.mean(errors, axis=0)), "falls with η")


def linear_convergence(rng: Generator, panel: Axes) -> None:
    matrix, y = observe(rng, 200, spikes(rng.uniform(1, 3, 10)))
    counts, rates, limits = np.array([5, 10, 15, 20, 25]), [], []
    for eta in (1e-1, 1e-3):
        options = {"matrix": matrix, "rule": "paper", "eta": eta}
        best = fit(y, **options).u
        iterates = [fit(y, solver="ias", iterations=count, **options).u for count in counts]
        distances = np.linalg.norm(iterates - best, axis=1) / np.linalg.norm(best)
        rates.append((distances[-1] / distances[-2]) ** (1 / (counts[-1] - counts[-2])))
        theta = eta / 2 + np.sqrt(eta**2 / 4 + best**2 / 2)
        limits.append(np.max(best**2 / (best**2 + 2 * eta * theta)))
        panel.semilogy(counts, distances, "o-", label=f"η = {eta:g}")
    measured, theory = f"rate {listed(rates, '.2f')}", f"at most {listed(limits, '.4f')}"
    print_row("IAS converges linearly", "η = 0.1, 0.001", measured, theory)
    panel.set_xticks(counts)
    panel.set(xlabel="iteration", ylabel="distance from the minimiser", title="IAS")
    panel.legend()


def dictionary_error(rng: Generator, p: int, n: int, kappa: float, variance: float) -> float:
    """The relative error in the second paper's simulation."""
    basis = np.linalg.qr(rng.standard_normal((p, p)))[0]
    values = np.geomspace(1, kappa, p)
    values *= np.sqrt(np.mean(values**-2))  # The signal has the same mean power at every kappa.
    analysis = rng.permutation(values)[:, None] * basis
    truth = np.linalg.solve(analysis, spikes(rng.standard_normal(p // 10), p))
    matrix = rng.standard_normal((n, p))
    y = matrix @ truth + np.sqrt(variance) * rng.standard_normal(n)
    lam = (np.sqrt(variance) or 1e-6) * np.sqrt(np.log(p) / n)
    found = fit(y, matrix=matrix, analysis=analysis, lam=lam, eta=0, tolerance=1e-5)
    return float(np.linalg.norm(found.u - truth) / np.linalg.norm(truth))


def dictionary_lasso(rng: Generator, trials: int, clean: Axes, noisy: Axes) -> None:
    sizes, kappas, thresholds = range(40, 141, 20), (1, 10, 100), []
    for kappa in kappas:
        for panel, variance in ((noisy, 0.001), (clean, 0.0)):
            runs = [
                [dictionary_error(rng, 150, n, kappa, variance) for n in sizes]
                for _ in range(trials)
            ]
            errors = np.median(runs, axis=0)
            panel.semilogy(sizes, errors, "o-", label=f"κ = {kappa}")
        thresholds.append(min(np.array(sizes)[errors < 1e-3], default=np.nan))
    measured = f"exact from n = {listed(thresholds)}"
    print_row(
        "Dictionary LASSO, no noise", f"p = 150, κ = {listed(kappas)}", measured, "n grows with κ"
    )
    for panel, title in ((clean, "No noise"), (noisy, "Noise of variance 0.001")):
        panel.set(xlabel="n", ylabel="median relative error", title=f"{title}, p = 150")
        panel.legend()


def random_graphs(rng: Generator, trials: int, panel: Axes) -> None:
    def condition(m: int) -> float:
        edges = np.array([rng.choice(100, 2, replace=False) for _ in range(m)])
        report = fit(np.zeros(100), edges=edges, first_node=0, lam=1, theory=True).report
        return float(report["conditioning"]["condition"])

    ratios = (2, 5, 10, 50)
    kappas = [np.median([condition(100 * ratio) for _ in range(trials)]) for ratio in ratios]
    print_row("Random graph", f"p = 100, m/p = {listed(ratios)}", f"κ = {listed(kappas)}", "κ → 1")
    panel.semilogx(ratios, kappas, "o-")
    panel.set(xlabel="edges per node", ylabel="κ", title="Random graphs, p = 100", ylim=(1, None))
    panel.set_xticks(ratios, map(str, ratios))
    panel.xaxis.set_minor_formatter(NullFormatter())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the plots")
    parser.add_argument("--trials", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    print_heading("Claim", "Setting", "Measured", "Theory")

    figure, panels = pyplot.subplots(1, 2, figsize=(11, 4), layout="constrained")
    corollaries(rng, args.trials, panels[0])
    error_against_eta(rng, args.trials)
    linear_convergence(rng, panels[1])
    figure.savefig(args.folder / "hierarchical-rates.png", dpi=80)

    figure, panels = pyplot.subplots(1, 3, figsize=(11, 3.4), layout="constrained")
    dictionary_lasso(rng, args.trials, panels[0], panels[1])
    random_graphs(rng, args.trials, panels[2])
    figure.savefig(args.folder / "dictionary-lasso.png", dpi=80)


if __name__ == "__main__":
    main()
