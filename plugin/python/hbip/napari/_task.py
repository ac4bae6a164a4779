"""One run in the background. Its thread touches neither Qt nor a layer."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

import numpy as np

from .. import Image, Result, run


class Task:
    def __init__(
        self, op: str, image: Image, options: dict[str, Any], show: Callable[[Result[Any]], None]
    ) -> None:
        self.show = show
        self.outcome: Future[Result[Any]] = Future()
        self.stage, self.fraction = "starting", 0.0
        self.cancelled = False
        self._thread = threading.Thread(target=self._work, args=(op, image, options))

    def start(self, abandoned: threading.Event) -> None:
        """The run also ends when `abandoned` is set, and when Python exits."""
        self._abandoned = abandoned
        self._thread.start()

    def _work(self, op: str, image: Image, options: dict[str, Any]) -> None:
        try:
            # A lazy layer is read here, or it would be restored anew for each slice that is viewed.
            image = replace(image, pixels=np.asarray(image.pixels))
            result = run(op, image, progress=self._listen, full_output=True, **options)
        except Exception as failure:
            self.outcome.set_exception(failure)
        else:
            self.outcome.set_result(result)

    def _listen(self, stage: str, fraction: float) -> bool:
        self.stage, self.fraction = stage, fraction
        return self.cancelled or self._abandoned.is_set() or not threading.main_thread().is_alive()
