"""Matrix problems."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import byref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._filter import Filter, Result
from ._library import PRODUCT, check, hbip_fit_input, hbip_fit_result, hbip_matrix, matrix_library
from ._memory import dense, on_release, require_real, view
from ._types import Progress

lib = matrix_library()
_COLUMN_MAJOR, _ROW_MAJOR, _CSC, _MATRIX_FREE = range(1, 5)
_running: list[Filter] = []
_HOSTS_BLAS_THREADS = lib.openblas_get_num_threads()


def _lend(fit: Filter, values: Any, dtype: Any, name: str) -> int:
    fit.borrowed.append(array := dense(values, dtype, name))
    return array.ctypes.data


def _dense_matrix(fit: Filter, source: Any, name: str) -> hbip_matrix:
    array = np.asanyarray(source)
    if array.ndim != 2:
        raise ValueError(f"{name} must have two axes, not the shape {array.shape}")
    layout, values = (_COLUMN_MAJOR, array.T) if array.flags.f_contiguous else (_ROW_MAJOR, array)
    return hbip_matrix(layout, *array.shape, _lend(fit, values, np.float64, name))


def _sparse_matrix(fit: Filter, source: Any, name: str) -> hbip_matrix:
    columns = source.tocsc()
    if not columns.has_canonical_format:
        columns = columns.copy()
        columns.sum_duplicates()
    return hbip_matrix(
        _CSC,
        *columns.shape,
        _lend(fit, columns.data, np.float64, name),
        _lend(fit, columns.indptr, np.int64, name),
        _lend(fit, columns.indices, np.int32, name),
    )


def _matrix_free(fit: Filter, source: Any, name: str) -> hbip_matrix:
    def product(multiply: Callable[[Any], Any], inputs: int, outputs: int) -> Any:
        def call(vector: int, result: int) -> None:
            # A copy, since the operator may keep or change its argument.
            values = np.asarray(multiply(view(vector, (inputs,), np.float64).copy()))
            require_real(values.dtype, name)
            view(result, (outputs,), np.float64)[:] = values.reshape(outputs)

        return PRODUCT(fit.guarded(call))

    rows, columns = map(int, source.shape)
    products = product(source.matvec, columns, rows), product(source.rmatvec, rows, columns)
    fit.borrowed.append(products)
    operator = lib.hbip_products_create(rows, columns, *products)
    if not operator:
        raise MemoryError
    on_release(fit, lib.hbip_products_destroy, operator)
    return hbip_matrix(_MATRIX_FREE, rows, columns, map=operator)


def _matrix(fit: Filter, source: Any, name: str) -> hbip_matrix:
    if source is None:
        return hbip_matrix()
    if hasattr(source, "tocsc"):
        return _sparse_matrix(fit, source, name)
    return (_matrix_free if hasattr(source, "matvec") else _dense_matrix)(fit, source, name)


def _table(fit: Filter, source: Any, name: str) -> tuple[int | None, int, int]:
    """The address, the rows and the columns."""
    if source is None:
        return None, 0, 0
    shape = np.shape(source)
    if len(shape) == 0:
        raise ValueError(f"{name} must be an array")
    return _lend(fit, source, np.float64, name), shape[0], int(np.prod(shape[1:]))


def _labels(fit: Filter, groups: Any) -> tuple[int | None, int]:
    if groups is None:
        return None, 0
    labels = np.asarray(groups)
    if labels.dtype.kind == "f" and not np.all((labels == labels.round()) & (abs(labels) < 2**53)):
        raise ValueError("groups must be whole numbers")
    if labels.squeeze().ndim > 1:
        raise ValueError(f"groups must be one label for each row of D, not {labels.shape}")
    return _lend(fit, labels, np.int64, "groups"), labels.size


@contextmanager
def _one_blas_thread(fit: Filter) -> Iterator[None]:
    """OpenBLAS's own threads would ignore `threads`, and change the last digits."""
    _running.append(fit)
    lib.openblas_set_num_threads(1)
    try:
        yield
    finally:
        _running.remove(fit)
        if not _running:
            lib.openblas_set_num_threads(_HOSTS_BLAS_THREADS)


def _run(fit: Filter, given: hbip_fit_input, progress: Progress) -> dict[str, NDArray[np.float64]]:
    arrays: dict[str, NDArray[np.float64]] = {}

    def work() -> None:
        made = hbip_fit_result()
        with _one_blas_thread(fit):
            check(lib.hbip_fit_run, fit.handle, byref(given), byref(made))
        shapes = {
            "u": (made.unknowns,),
            "theta": (made.groups,),
            "path": (made.steps, made.unknowns),
        }
        try:
            for name, shape in shapes.items():
                if address := getattr(made, name):
                    arrays[name] = view(address, shape, np.float64).copy()
        finally:
            lib.hbip_fit_release(byref(made))

    fit.run(work, progress)
    return arrays


def solve(
    A: Any,
    y: Any,
    *,
    analysis: Any = None,
    groups: Any = None,
    covariance: Any = None,
    edges: Any = None,
    truth: Any = None,
    path: bool = False,
    progress: Progress = None,
    full_output: bool = False,
    **options: Any,
) -> Any:
    if path and not full_output:
        raise ValueError("path needs full_output=True")
    fit = Filter("solve")
    is_grid = A is None and np.ndim(y) > 1
    if is_grid and np.ndim(y) > 2 and options.get("shape") is None:
        options["shape"] = np.shape(y)
    fit.configure(options)
    true_values, rows, columns = _table(fit, truth, "truth")
    given = hbip_fit_input(
        *_table(fit, y, "y"),
        _matrix(fit, A, "A"),
        _matrix(fit, analysis, "analysis"),
        _matrix(fit, covariance, "covariance"),
        *_labels(fit, groups),
        *_table(fit, edges, "edges"),
        true_values,
        rows * columns,
        path,
        not full_output,
    )
    arrays = _run(fit, given, progress)
    u = arrays.pop("u").reshape(np.shape(y) if is_grid else -1)
    return Result(u, fit.report(), arrays) if full_output else u
