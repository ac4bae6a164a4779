"""Image restoration with hierarchical Bayesian sparsity priors.

Keywords are the options of hbip-filter and hbip-solve with underscores, and `lam` for lambda.
Notices go to the logger "hbip".
"""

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

deconvolve, denoise, inpaint, reconstruct, solve = map(_functions.build, _functions.FUNCTIONS)
