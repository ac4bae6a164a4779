"""One use of an hbip_filter: its options, and a run that can be watched and interrupted."""

import json
import logging
import threading
from collections.abc import Callable, Mapping
from contextvars import copy_context
from ctypes import byref, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._images import adopt, companion_image, lend
from ._library import (
    CANCELLED,
    NOTICE,
    OK,
    Cancelled,
    check,
    hbip_image,
    hbip_phrase,
    lib,
    text,
)
from ._memory import dense, on_release
from ._options import Option, create_handle, options
from ._progress import listening
from ._types import Listener, Progress, Settings

_POLL_SECONDS = 0.05
_log = logging.getLogger("hbip")
_Array = TypeVar("_Array")


@dataclass(frozen=True, eq=False)
class Result(Generic[_Array]):
    """What a call returns with `full_output=True`."""

    array: _Array
    report: dict[str, Any]  # Every value that was used, and how each solve ended.
    outputs: dict[str, Any]  # The further outputs, such as theta, by keyword.


def _log_notice(user: int, line: bytes) -> None:
    _log.warning("%s", text(line))


_notice = NOTICE(_log_notice)


class Filter:
    def __init__(self, op: str) -> None:
        self.op = op
        self.handle = create_handle(op)
        on_release(self, lib.hbip_filter_destroy, self.handle)
        self.requested: dict[str, hbip_image] = {}  # Further outputs, by keyword.
        self.outputs: dict[str, NDArray[np.float32]] = {}  # Those that the run made.
        self.borrowed: list[object] = []  # Whatever C points to, until the one run has ended.
        self._failure: BaseException | None = None
        self._watch = lib.hbip_watch_create(self.handle, _notice)
        if not self._watch:
            raise MemoryError
        on_release(self, lib.hbip_watch_destroy, self._watch)

    def configure(self, values: Mapping[str, Any], axes: str = "") -> None:
        """Sets options by keyword. `axes` are those of the main image."""
        rows = {row.keyword: row for row in options(self.op)}
        values = dict(values)
        if self.op != "solve":
            self._load(values.pop("settings", None))
        for keyword, value in values.items():
            if keyword not in rows:
                raise TypeError(self._why_unknown(keyword))
            if value is not None:
                self._set(rows[keyword], value, axes)

    def _load(self, settings: Settings) -> None:
        if isinstance(settings, Mapping):
            report = json.dumps(dict(settings))
        elif settings is not None:
            report = Path(settings).read_text(encoding="utf-8-sig")
        else:
            return
        check(lib.hbip_filter_load_settings, self.handle, report.encode())

    def _why_unknown(self, keyword: str) -> str:
        name = keyword.replace("_", "-")
        try:
            check(lib.hbip_filter_find, self.handle, name.encode(), byref(c_void_p()))
            offered = any(row.name == name for row in options(self.op))
            hint = f'did you mean "{name}"?' if offered else "it serves only the command line"
            why = f'{self.op} has no option "{keyword}"; {hint}'
        except ValueError as refusal:
            why = str(refusal)
        return why.replace("-", "_").replace('mean "lambda"', 'mean "lam"')

    def _set(self, row: Option, value: Any, axes: str) -> None:
        target = (self.handle, row.name.encode())
        if row.kind == "image":
            self.borrowed.append(image := lend(companion_image(value, axes, row.keyword)))
            check(lib.hbip_filter_set_image, *target, byref(image), None)
        elif row.kind == "output":
            if not isinstance(value, bool | np.bool_):
                raise TypeError(f"{row.keyword} must be True or False")
            if value:
                self.requested[row.keyword] = image = hbip_image()
                check(lib.hbip_filter_set_output, *target, byref(image), None)
        elif row.kind == "flag" and not isinstance(value, str):
            check(lib.hbip_filter_set, *target, row.choices[bool(value)].encode())
        elif isinstance(value, str) or row.kind == "choice":
            check(lib.hbip_filter_set, *target, str(value).encode())
        else:
            numbers = dense(value, np.float64, row.keyword)
            if numbers.ndim == 0:
                check(lib.hbip_filter_set_number, *target, float(numbers))
            elif row.kind == "list" and numbers.size == max(numbers.shape):
                check(lib.hbip_filter_set_list, *target, numbers.ctypes.data, numbers.size)
            else:
                raise ValueError(f"{row.keyword} cannot have the shape {numbers.shape}")

    def report(self) -> dict[str, Any]:
        report: dict[str, Any] = json.loads(text(lib.hbip_filter_report(self.handle)))
        return report

    def guarded(self, function: Callable[..., None]) -> Callable[..., int]:
        """For C to call: an exception ends the run, and `run` raises it."""

        def call(*arguments: object) -> int:
            try:
                if self._failure is None:
                    function(*arguments)
            except BaseException as failure:
                self._stop(failure)
            return OK if self._failure is None else CANCELLED

        return call

    def _stop(self, failure: BaseException) -> None:
        if self._failure is None:
            self._failure = failure
        lib.hbip_watch_cancel(self._watch)

    def run(self, work: Callable[[], None], progress: Progress) -> None:
        """Does the work on a fresh thread, which leaves this one free for Ctrl-C and progress.

        OpenMP's threads end with the thread that started them. None are left for a later fork to
        wait for in vain.
        """
        done = threading.Event()

        def work_and_adopt() -> None:
            work()
            self.outputs = {key: adopt(made) for key, made in self.requested.items() if made.pixels}

        def work_and_tell() -> None:
            self.guarded(work_and_adopt)()
            self.borrowed.clear()
            done.set()

        thread = threading.Thread(target=copy_context().run, args=[work_and_tell], name="hbip")
        try:
            with listening(progress) as listener:
                thread.start()
                self._follow(done, listener)
        except BaseException as failure:
            self._stop(failure)
        if thread.is_alive():
            thread.join()
        if self._failure is not None:
            try:
                raise self._failure
            finally:
                self._failure = None  # Its traceback refers to this filter.

    def _follow(self, done: threading.Event, listener: Listener) -> None:
        stage, finished = hbip_phrase(), False
        while not finished:
            finished = done.wait(_POLL_SECONDS)
            fraction = lib.hbip_watch_read(self._watch, byref(stage))
            if stage.text and listener(text(stage.text), fraction):
                raise Cancelled("cancelled")
