"""Writes the package's typed signatures from the option rows: write_stub.py OUTPUT.pyi"""

import sys
from collections.abc import Iterator
from pathlib import Path

from hbip._functions import FUNCTIONS, Function, summary

HEAD = """\
# Generated from the parameter rows: cmake --build build --target options-page
from typing import Any, Literal, TypedDict, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._filter import Result as Result
from ._images import Image as Image
from ._library import Cancelled as Cancelled
from ._options import Option as Option
from ._options import operations as operations
from ._options import options as options
from ._restore import run as run
from ._types import ImageLike, Matrix, OwnKind, Progress, Settings

__version__: str
"""


def overloads(function: Function) -> Iterator[tuple[dict[str, str], str, str]]:
    """The arguments of narrower type, the type of full_output, and that of the result."""
    array = "NDArray[np.float64]" if function.op == "solve" else "NDArray[np.float32]"
    if function.op != "solve":
        own_kind = {function.required[0].keyword: "OwnKind"}
        yield own_kind, "bool = ...", "Any"
    yield {}, "Literal[False] = ...", array
    yield {}, "Literal[True]", f"Result[{array}]"


def declare(function: Function) -> Iterator[str]:
    keywords = function.keywords()
    positional = [keywords.pop(0)] if function.positional else []
    table = f"_{function.name.title()}Keywords"
    yield f"class {table}(TypedDict, total=False):"
    yield from (f"    {argument.keyword}: {argument.annotation}" for argument in keywords)
    yield ""
    for narrower, full_output, result in overloads(function):
        yield f"@overload\ndef {function.name}("
        for argument in function.required:
            yield f"    {argument.keyword}: {narrower.get(argument.keyword, argument.annotation)},"
        yield from (f"    {a.keyword}: {a.annotation} = ...," for a in positional)
        yield f"    *,\n    full_output: {full_output},\n    **keywords: Unpack[{table}],"
        yield f') -> {result}:\n    """{summary(function)}"""\n'


if __name__ == "__main__":
    lines = [line for function in FUNCTIONS for line in declare(function)]
    Path(sys.argv[1]).write_text("\n".join([HEAD, *lines]), encoding="utf-8")
