"""The rows that declare an operation's options."""

from ctypes import byref, c_void_p
from dataclasses import dataclass
from functools import cache
from itertools import count, takewhile
from typing import Literal

from ._library import check, hbip_option, lib, matrix_library, text

Kind = Literal["integer", "number", "choice", "image", "bytes", "list", "output", "flag"]
_KINDS: tuple[Kind, ...] = ("integer", "number", "choice", "image", "bytes", "list", "output")


@dataclass(frozen=True)
class Option:
    """One option of an operation: enough to build a form or a manual."""

    keyword: str  # In Python, such as z_step or lam.
    name: str  # On the command line and in the report, such as z-step or lambda.
    heading: str
    kind: Kind
    default: str | None  # As text, which every option but an image takes. None: unset.
    allows_auto: bool
    minimum: float
    maximum: float
    excludes_minimum: bool
    unit: str
    choices: tuple[str, ...]
    takes: str  # Such as "a number above 0 (nm), or auto".
    help: str


def _describe(option: hbip_option) -> Option:
    row = option.parameter
    name = text(row.name)
    choices = takewhile(bool, (row.choices[i] for i in count())) if row.choices else ()
    return Option(
        keyword="lam" if name == "lambda" else name.replace("-", "_"),
        name=name,
        heading=text(option.heading),
        kind="flag" if row.is_flag else _KINDS[row.type],
        default=text(row.default_text) or None,
        allows_auto=row.allows_auto,
        minimum=row.minimum,
        maximum=row.maximum,
        excludes_minimum=row.excludes_minimum,
        unit=text(row.unit),
        choices=tuple(map(text, choices)),
        takes=text(lib.hbip_parameter_values(byref(row)).text),
        help=text(row.help),
    )


def create_handle(op: str) -> c_void_p:
    """An hbip_filter, which the caller destroys."""
    handle = c_void_p()
    if op == "solve":
        check(matrix_library().hbip_fit_create, byref(handle))
    else:
        check(lib.hbip_filter_create, op.encode(), byref(handle))
    return handle


def operations() -> dict[str, str]:
    """The operations on images by name, each with a sentence about it."""
    indices = takewhile(lib.hbip_op_name, count())
    return {text(lib.hbip_op_name(i)): text(lib.hbip_op_summary(i)) for i in indices}


@cache
def options(op: str) -> tuple[Option, ...]:
    """The options of one of `operations()`, or of "solve", in the order of the manual."""
    handle = create_handle(op)
    try:
        rows = takewhile(bool, (lib.hbip_filter_option(handle, i) for i in count()))
        return tuple(_describe(row.contents) for row in rows if not row.contents.needs_page)
    finally:
        lib.hbip_filter_destroy(handle)
