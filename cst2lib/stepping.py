"""What every trainer is: work in short slices that can be watched, paused and resumed."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cst2lib.errors import Cst2Error
from cst2lib.runs import Run, Snapshot


class Steppable(ABC):
    """Iterate over it for the snapshots."""

    @property
    @abstractmethod
    def run(self) -> Run: ...

    @property
    @abstractmethod
    def model(self) -> Any: ...

    @property
    @abstractmethod
    def done(self) -> bool: ...

    @property
    @abstractmethod
    def progress(self) -> float:
        """From 0 to 1."""

    @property
    @abstractmethod
    def phase(self) -> str:
        """What is being trained, in words."""

    @abstractmethod
    def advance(self) -> Snapshot | None:
        """Train for a moment, and return a snapshot if one is due."""

    @abstractmethod
    def save_checkpoint(self, folder: str | os.PathLike[str]) -> None: ...

    @abstractmethod
    def restore(self, folder: str | os.PathLike[str]) -> None:
        """Go on from a checkpoint of a trainer with the same data and settings."""

    def __iter__(self) -> Iterator[Snapshot]:
        return iter(self.step, None)

    def step(self) -> Snapshot | None:
        """Train up to the next snapshot; None once training is done."""
        while not self.done:
            if snapshot := self.advance():
                return snapshot
        return None


def require_same_run(checkpoint: Path, saved: Run, fresh: Run, same_data: bool) -> None:
    then, now = saved.settings, fresh.settings
    if changed := [f"{name}={then[name]}" for name in then if then[name] != now.get(name)]:
        raise Cst2Error(f"{checkpoint} was made with other settings: {', '.join(changed)}.")
    if not same_data:
        raise Cst2Error(
            f"{checkpoint} was made from other data ({saved.corpus}). Resume with the same "
            "training and test sentences."
        )
