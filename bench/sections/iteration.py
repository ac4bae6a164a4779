"""Where an iteration's time goes, and how near it is to its floors."""

from measure import output_of
from workspace import Workspace
from writing import duration, paragraph, section, size, table

PROGRAMS = ("hbip-iteration",)
PARTS = {
    "blur": "The blur, the likelihood and the adjoint: four transforms",
    "preconditioner": "The preconditioner's filter: two transforms",
    "prior": "The steered prior: 27 bands and back",
}


def markdown(work: Workspace) -> str:
    slices, side = work.sized((40, 512), (8, 48))
    lines = output_of("env", f"OMP_NUM_THREADS={work.threads}", *PROGRAMS, slices, side)
    seconds = {name: float(value) for name, value in map(str.split, lines.splitlines())}
    whole, floor = seconds["whole"], seconds["transforms"] + seconds["memory"]
    rows = [
        *((title, seconds[name]) for name, title in PARTS.items()),
        ("The rest: passes over the solver's vectors", whole - sum(seconds[n] for n in PARTS)),
        ("The whole iteration", whole),
        ("Floor: FFTW's kernels alone, on data in the cache", seconds["transforms"]),
        ("Floor: the bytes moved, at the speed of adding two vectors", seconds["memory"]),
    ]
    return section(
        "Deconvolution: one iteration",
        paragraph(f"""
            On the finest grid of a widefield stack of {size((slices, side, side))}, an iteration
            takes {whole / floor:.1f} times the sum of its two floors."""),
        table(("Part", "Time"), ((title, duration(value)) for title, value in rows)),
    )
