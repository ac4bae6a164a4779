"""The sections of docs/benchmarks.md.

Each module imports its Python peers, names in PROGRAMS what it needs on PATH, and has
`markdown(work)`, which measures and returns the section. Its fixed text gives the method. Every
figure, and every claim about who wins, is computed.
"""
