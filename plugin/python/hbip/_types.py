"""What the public functions take, for type checkers. None of it imports Dask, ITK or SciPy."""

from collections.abc import Callable, Mapping
from os import PathLike
from typing import Any, Protocol

from numpy.typing import ArrayLike

from ._images import Image


class DaskArray(Protocol):
    def map_blocks(self, *arguments: Any, **keywords: Any) -> Any: ...


class ZarrArray(Protocol):
    @property
    def oindex(self) -> Any: ...


class ItkImage(Protocol):
    def GetBufferedRegion(self) -> Any: ...


class SparseMatrix(Protocol):
    def tocsc(self) -> Any: ...


class LinearOperator(Protocol):
    @property
    def shape(self) -> tuple[int, ...]: ...
    def matvec(self, vector: Any, /) -> Any: ...
    def rmatvec(self, vector: Any, /) -> Any: ...


OwnKind = DaskArray | ZarrArray | ItkImage  # Their results are no NumPy arrays.
ImageLike = ArrayLike | Image | OwnKind
Matrix = ArrayLike | SparseMatrix | LinearOperator
Listener = Callable[[str, float], object]
Progress = bool | Listener | None
Settings = Mapping[str, Any] | str | PathLike[str] | None
