"""The C libraries, and mirrors of their structs under their C names."""

from ctypes import (
    CDLL,
    CFUNCTYPE,
    POINTER,
    Structure,
    byref,
    c_bool,
    c_char,
    c_char_p,
    c_double,
    c_int,
    c_size_t,
    c_void_p,
    sizeof,
)
from functools import cache
from importlib.resources import files
from typing import Any


class Cancelled(Exception):
    """The progress function asked to stop."""


OK, INVALID, NO_MEMORY, IO, NUMERICAL, CANCELLED = range(6)
_EXCEPTIONS = {
    INVALID: ValueError,
    NO_MEMORY: MemoryError,
    IO: OSError,
    NUMERICAL: ArithmeticError,
    CANCELLED: Cancelled,
}


def _each(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class hbip_error(Structure):
    _fields_ = (("message", c_char * 512),)


class hbip_phrase(Structure):
    _fields_ = (("text", c_char * 256),)


class hbip_parameter(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("type", c_int),
        ("offset", c_size_t),
        ("default_text", c_char_p),
        ("allows_auto", c_bool),
        *_each(c_double, "minimum maximum"),
        ("excludes_minimum", c_bool),
        ("unit", c_char_p),
        ("choices", POINTER(c_char_p)),
        ("is_flag", c_bool),
        ("help", c_char_p),
    )


class hbip_option(Structure):
    _fields_ = (("heading", c_char_p), ("parameter", hbip_parameter), ("needs_page", c_bool))


class hbip_channel_info(Structure):
    _fields_ = (
        ("name", c_char * 128),
        *_each(c_double, "emission excitation pinhole"),
        ("modality", c_int),
    )


class hbip_geometry(Structure):
    _fields_ = (
        *_each(c_size_t, "width height depth channels frames"),
        *_each(c_double, "pixel_width pixel_height z_step frame_interval"),
        *_each(c_double, "na immersion_index magnification"),
        ("channel", hbip_channel_info * 64),
    )


class hbip_image(Structure):
    _fields_ = (("geometry", hbip_geometry), ("pixels", c_void_p))


class hbip_box(Structure):
    _fields_ = _each(c_size_t, "frame channel z y x depth height width")


class hbip_tile(Structure):
    _fields_ = (
        *_each(hbip_box, "read write"),
        *_each(c_size_t, "channels read_channels read_frames"),
    )


TRANSFER = CFUNCTYPE(c_int, c_void_p, hbip_box, c_void_p, c_void_p)


class hbip_source(Structure):
    _fields_ = (("geometry", hbip_geometry), ("read", TRANSFER), ("user", c_void_p))


class hbip_sink(Structure):
    _fields_ = (("write", TRANSFER), ("user", c_void_p))


class hbip_matrix(Structure):
    _fields_ = (
        ("layout", c_int),
        *_each(c_size_t, "rows columns"),
        *_each(c_void_p, "values starts indices map"),
    )


class hbip_fit_input(Structure):
    _fields_ = (
        ("data", c_void_p),
        *_each(c_size_t, "data_rows data_columns"),
        *_each(hbip_matrix, "matrix analysis covariance"),
        ("groups", c_void_p),
        ("group_count", c_size_t),
        ("edges", c_void_p),
        *_each(c_size_t, "edge_count edge_columns"),
        ("truth", c_void_p),
        ("truth_count", c_size_t),
        *_each(c_bool, "keeps_path skips_theta"),
    )


class hbip_fit_result(Structure):
    _fields_ = (
        ("u", c_void_p),
        ("unknowns", c_size_t),
        ("theta", c_void_p),
        ("groups", c_size_t),
        ("path", c_void_p),
        ("steps", c_size_t),
    )


NOTICE = CFUNCTYPE(None, c_void_p, c_char_p)
PRODUCT = CFUNCTYPE(c_int, c_void_p, c_void_p)

_ANY, _TEXT = c_void_p, c_char_p
# The result's type, then those of the arguments.
_PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "hbip_version": (_TEXT,),
    "hbip_op_name": (_TEXT, c_size_t),
    "hbip_op_summary": (_TEXT, c_size_t),
    "hbip_parameter_values": (hbip_phrase, _ANY),
    "hbip_image_release": (None, _ANY),
    "hbip_filter_create": (c_int, _TEXT, _ANY, _ANY),
    "hbip_filter_destroy": (None, _ANY),
    "hbip_filter_option": (POINTER(hbip_option), _ANY, c_size_t),
    "hbip_filter_find": (c_int, _ANY, _TEXT, _ANY, _ANY),
    "hbip_filter_set": (c_int, _ANY, _TEXT, _TEXT, _ANY),
    "hbip_filter_set_number": (c_int, _ANY, _TEXT, c_double, _ANY),
    "hbip_filter_set_list": (c_int, _ANY, _TEXT, _ANY, c_size_t, _ANY),
    "hbip_filter_set_image": (c_int, _ANY, _TEXT, _ANY, _TEXT, _ANY),
    "hbip_filter_set_output": (c_int, _ANY, _TEXT, _ANY, _TEXT, _ANY),
    "hbip_filter_run": (c_int, _ANY, _ANY, _ANY, _ANY),
    "hbip_filter_report": (_TEXT, _ANY),
    "hbip_filter_load_settings": (c_int, _ANY, _TEXT, _ANY),
    "hbip_filter_plan": (c_int, _ANY, _ANY, _ANY),
    "hbip_filter_tile_count": (c_size_t, _ANY),
    "hbip_filter_tile": (c_int, _ANY, c_size_t, _ANY, _ANY),
    "hbip_filter_run_tile": (c_int, _ANY, c_size_t, _ANY, _ANY, _ANY),
    "hbip_watch_create": (_ANY, _ANY, NOTICE),
    "hbip_watch_destroy": (None, _ANY),
    "hbip_watch_cancel": (None, _ANY),
    "hbip_watch_read": (c_double, _ANY, _ANY),
    "hbip_struct_size": (c_size_t, _TEXT),
}
_MATRIX_PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "hbip_fit_create": (c_int, _ANY, _ANY),
    "hbip_fit_run": (c_int, _ANY, _ANY, _ANY, _ANY),
    "hbip_fit_release": (None, _ANY),
    "hbip_products_create": (_ANY, c_size_t, c_size_t, PRODUCT, PRODUCT),
    "hbip_products_destroy": (None, _ANY),
}
_MIRRORS = (
    hbip_error,
    hbip_phrase,
    hbip_option,
    hbip_image,
    hbip_tile,
    hbip_source,
    hbip_sink,
    hbip_fit_input,
    hbip_fit_result,
)


def _load(name: str, prototypes: dict[str, tuple[Any, ...]]) -> CDLL:
    library = CDLL(str(files("hbip") / name))
    for symbol, (result, *arguments) in prototypes.items():
        function = getattr(library, symbol)
        function.restype, function.argtypes = result, arguments
    return library


lib = _load("libhbip_python.so", _PROTOTYPES)
for _mirror in _MIRRORS:
    if sizeof(_mirror) != lib.hbip_struct_size(_mirror.__name__.encode()):
        raise ImportError(f"{_mirror.__name__} in {__file__} does not match the C library")


@cache
def matrix_library() -> CDLL:
    """It brings BLAS, so it is loaded on first use. `lib` serves its filters too."""
    return _load("libhbip_python_matrix.so", _MATRIX_PROTOTYPES)


def text(raw: bytes | None) -> str:
    """A message may have been cut within a character."""
    return (raw or b"").decode(errors="replace")


def check(function: Any, *arguments: object) -> None:
    """Calls a function whose last argument is the error, and raises if it fails."""
    error = hbip_error()
    if status := function(*arguments, byref(error)):
        raise _EXCEPTIONS[status](text(error.message))
