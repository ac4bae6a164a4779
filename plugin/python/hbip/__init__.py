"""Image restoration with hierarchical Bayesian sparsity priors.

Keywords are the options of hbip-filter and hbip-solve with underscores, and `lam` for lambda.
Notices go to the logger "hbip".
"""

from typing import Any

from . import _functions, _library
from ._filter import Result
from ._images import Image
from ._library import Cancelled
from ._options import Option, operations, options
from ._restore import run

__version__ = _library.text(_library.lib.hbip_version())
__all__ = [
    "Cancelled",
    "Image",
    "Option",
    "Result",
    "deconvolve",
    "denoise",
    "inpaint",
    "operations",
    "options",
    "reconstruct",
    "run",
    "solve",
]


def __getattr__(name: str) -> Any:
    """Each function is built when it is first named, so that only `solve` loads BLAS."""
    for function in _functions.FUNCTIONS:
        if function.name == name:
            return globals().setdefault(name, _functions.build(function))
    raise AttributeError(f"module 'hbip' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
