"""Where a run of the benchmarks works, and what it keeps for the next."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar, cast

Value = TypeVar("Value")
# None of hbip's constants was fitted on a case with this seed.
SEED = 7


@dataclass(frozen=True)
class Workspace:
    folder: Path
    page: Path
    threads: int
    tiny: bool = False
    dapi: Path | None = None
    truths: tuple[Path, ...] = ()
    gigabytes: float = 0.5

    def sized(self, full: Value, tiny: Value) -> Value:
        return tiny if self.tiny else full

    def subfolder(self, name: str) -> Path:
        (self.folder / name).mkdir(parents=True, exist_ok=True)
        return self.folder / name


def remembered(path: Path, compute: Callable[[], Value]) -> Value:
    """For results that depend neither on hbip nor on the clock. They must fit in JSON."""
    if not path.exists():
        path.write_text(json.dumps(compute()))
    return cast(Value, json.loads(path.read_text()))
