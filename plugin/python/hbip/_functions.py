"""The public functions, whose signatures and docstrings come from the option rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from inspect import Parameter, Signature
from textwrap import fill
from typing import Any

from ._options import Option, operations, options
from ._restore import run


@dataclass(frozen=True)
class Argument:
    keyword: str
    annotation: str
    help: str
    default: Any = None


@dataclass(frozen=True)
class Function:
    name: str
    op: str
    required: tuple[Argument, ...]
    positional: str = ""  # The option that may follow them without its keyword.

    def keywords(self) -> list[Argument]:
        """All that is optional but `full_output`, with the positional option first."""
        rows = [_argument(row) for row in options(self.op)]
        own = _MATRIX_KEYWORDS if self.op == "solve" else _IMAGE_KEYWORDS
        return sorted([*rows, *own, _PROGRESS], key=lambda row: row.keyword != self.positional)


_IMAGE = Argument(
    "image",
    "ImageLike",
    "A NumPy, Dask or Zarr array of any real type, or an ITK image. The result is float32, and "
    "lazy or an ITK image if this is.",
)
_SINOGRAM = Argument("sinogram", "ImageLike", "Views x detectors, or views x rows x detectors.")
_A = Argument("A", "Matrix | None", "Dense, sparse or a LinearOperator. None is the identity.")
_Y = Argument("y", "ArrayLike", "The data. Without A it may be a grid, whose shape u then has.")
_IMAGE_KEYWORDS = (
    Argument(
        "axes",
        "str | None",
        'A letter of "TCZYX" for each axis. Without it, two axes are "YX" and three are "ZYX".',
    ),
    Argument(
        "settings",
        "Settings",
        "A report, or the path of one, whose values apply unchanged. Other keywords win.",
    ),
)
_MATRIX_KEYWORDS = (
    Argument("analysis", "Matrix | None", "D, with a column for each unknown."),
    Argument("groups", "ArrayLike | None", "A whole number for each row of D: its group."),
    Argument("covariance", "Matrix | None", "C: positive definite, and zero between groups."),
    Argument("edges", "ArrayLike | None", "A graph: two nodes a row, and perhaps a weight."),
    Argument("truth", "ArrayLike | None", "The true u, at which to evaluate the error bound."),
    Argument("path", "bool", "Keep every solution of a path, one to a row.", False),
)
_PROGRESS = Argument(
    "progress",
    "Progress",
    "True for a bar, or a function of the stage and the fraction done. That is called on the "
    "caller's thread; if it returns True, the run ends with hbip.Cancelled.",
)
_FULL_OUTPUT = Argument(
    "full_output", "bool", "Return an hbip.Result, with the report and further outputs.", False
)
_SOLVE_SUMMARY = "Minimise |y - A u|^2 / (2 n) + lam R_eta(D u) in double precision, and return u."
_ANNOTATIONS = {
    "integer": "int",
    "number": "float",
    "image": "ImageLike",
    "bytes": "int | str",
    "list": "ArrayLike",
    "output": "bool",
    "flag": "bool",
}

FUNCTIONS = (
    Function("deconvolve", "deconv", (_IMAGE,), "psf"),
    Function("denoise", "denoise", (_IMAGE,)),
    Function("inpaint", "inpaint", (_IMAGE,), "mask"),
    Function("reconstruct", "radon", (_SINOGRAM,), "angles"),
    Function("solve", "solve", (_A, _Y)),
)


def _default(row: Option) -> Any:
    if row.kind in ("flag", "output"):
        return row.default == "yes"
    if row.kind in ("integer", "number") and row.default and row.default != "auto":
        return int(row.default) if row.kind == "integer" else float(row.default)
    return row.default


def _argument(row: Option) -> Argument:
    words = [*(row.choices if row.kind == "choice" else ()), *["auto"] * row.allows_auto]
    types = [_ANNOTATIONS[row.kind]] if row.kind != "choice" else []
    if words:
        types.append("Literal[" + ", ".join(f'"{word}"' for word in words) + "]")
    about = row.help
    if row.kind in ("integer", "number", "bytes"):
        about += f" Takes {row.takes}."
    elif row.kind == "output":
        about += " It comes in the outputs of `full_output`."
    elif row.unit:
        about += f" In {row.unit}."
    return Argument(row.keyword, " | ".join([*types, "None"]), about, _default(row))


def summary(function: Function) -> str:
    return operations().get(function.op, _SOLVE_SUMMARY)


def _docstring(function: Function) -> str:
    lines = [summary(function), "", "Parameters", "----------"]
    for argument in (*function.required, *function.keywords(), _FULL_OUTPUT):
        lines.append(f"{argument.keyword} : {argument.annotation}")
        lines.append(fill(argument.help, 80, initial_indent="    ", subsequent_indent="    "))
    return "\n".join(lines)


def _signature(function: Function) -> Signature:
    parameters = [Parameter(a.keyword, Parameter.POSITIONAL_OR_KEYWORD) for a in function.required]
    for argument in (*function.keywords(), _FULL_OUTPUT):
        positional = argument.keyword == function.positional
        kind = Parameter.POSITIONAL_OR_KEYWORD if positional else Parameter.KEYWORD_ONLY
        parameters.append(Parameter(argument.keyword, kind, default=argument.default))
    return Signature(parameters)


def _work(op: str) -> Callable[..., Any]:
    if op != "solve":
        return partial(run, op)
    from ._solve import solve

    return solve


def build(function: Function) -> Callable[..., Any]:
    signature = _signature(function)
    work = _work(function.op)

    def call(*arguments: Any, **keywords: Any) -> Any:
        # Unknown keywords go on to the library, which suggests the nearest.
        known = {key: value for key, value in keywords.items() if key in signature.parameters}
        given = keywords | signature.bind(*arguments, **known).arguments
        return work(*[given.pop(argument.keyword) for argument in function.required], **given)

    call.__name__ = call.__qualname__ = function.name
    call.__module__ = "hbip"
    call.__doc__ = _docstring(function)
    call.__dict__["__signature__"] = signature
    return call
