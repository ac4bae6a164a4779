"""Arrays across the boundary to C, copied only where their type or layout requires it."""

import weakref
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


class _Foreign:
    def __init__(self, address: int, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self.__array_interface__ = {
            "version": 3,
            "data": (address, False),
            "shape": shape,
            "typestr": np.dtype(dtype).str,
        }


def view(address: int, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Memory that stays C's."""
    return np.asarray(_Foreign(address, shape, dtype))


def on_release(owner: object, release: Any, *arguments: object) -> None:
    """Calls `release` once `owner` is gone, but not at exit, when a run may still be going."""
    weakref.finalize(owner, release, *arguments).atexit = False


def require_real(dtype: DTypeLike, name: str) -> None:
    if np.dtype(dtype).kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, not {dtype}")


def filled(array: Any) -> NDArray[Any]:
    """With NaN for masked values."""
    if np.ma.is_masked(array):
        return np.where(array.mask, np.float32("nan"), array.data)
    return np.asarray(array)


def dense(values: Any, dtype: DTypeLike, name: str) -> NDArray[Any]:
    """Aligned and in C's order."""
    array = np.asanyarray(values)
    require_real(array.dtype, name)
    return np.require(filled(array), dtype, ["C", "A"])
