"""What the `progress` keyword stands for."""

from collections.abc import Iterator
from contextlib import contextmanager

from ._types import Listener, Progress


@contextmanager
def listening(progress: Progress) -> Iterator[Listener]:
    if callable(progress):
        yield progress
    elif not progress:
        yield lambda stage, fraction: False
    else:
        from tqdm.auto import tqdm

        with tqdm(total=1, bar_format="{l_bar}{bar}| {elapsed}", leave=False) as bar:

            def draw(stage: str, fraction: float) -> None:
                bar.n = fraction
                bar.set_description(stage)

            yield draw
