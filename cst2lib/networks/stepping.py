"""What the two trainers share: slices of work, snapshots, checkpoints and the stop at NaN."""

import os
import time
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from cst2lib import storage
from cst2lib.errors import Cst2Error
from cst2lib.networks.breeding import Generation
from cst2lib.runs import Run, Snapshot
from cst2lib.stepping import Steppable, require_same_run

SLICE_SECONDS = 0.25
STEPS_BETWEEN_CHECKS = 20  # looking at the loss makes a GPU wait
LARGEST_NUMBER = 1e4  # of a weight or a word's loss. HardTanh can keep a ruined network finite.


@dataclass
class Progress:
    """All of a checkpoint but its arrays."""

    run: Run
    fingerprint: int  # of the data
    position: int = 0  # the steps taken
    words: int = 0
    seconds: float = 0.0
    generations: tuple[Generation, ...] = ()


class Stepped(Steppable):
    """A trainer that takes one batch at each step.

    A step's randomness comes from the seed and the step's number alone, so where the slices fall
    changes nothing.
    """

    _progress: Progress
    _due: list[int]  # the positions of the snapshots; the last is the end

    @property
    def run(self) -> Run:
        return self._progress.run

    @property
    def done(self) -> bool:
        return len(self.run.snapshots) == len(self._due)

    @property
    def progress(self) -> float:
        return self._progress.position / self._due[-1]

    def advance(self) -> Snapshot | None:
        if self.done:
            return None
        began, progress = time.perf_counter(), self._progress
        due = self._due[len(self.run.snapshots)]
        while progress.position < due:
            loss = self._update()
            progress.position += 1
            if progress.position % STEPS_BETWEEN_CHECKS == 0:
                self._require_finite(loss.item())
            if time.perf_counter() - began >= SLICE_SECONDS:
                break
        snapshot = self._snapshot() if progress.position == due else None
        progress.seconds += time.perf_counter() - began
        if snapshot:
            progress.run = self.run.extended(replace(snapshot, seconds=progress.seconds))
        return snapshot and self.run.end

    def save_checkpoint(self, folder: str | os.PathLike[str]) -> None:
        path = Path(folder) / storage.CHECKPOINT_FILE
        storage.save(path, self._checkpoint_kind, self._progress, self._state())

    def restore(self, folder: str | os.PathLike[str]) -> None:
        path = Path(folder) / storage.CHECKPOINT_FILE
        with storage.load(path, self._checkpoint_kind, Progress) as (saved, arrays):
            same_data = saved.fingerprint == self._progress.fingerprint
            require_same_run(path, saved.run, self.run, same_data)
            taken = len(saved.run.snapshots)
            if not [0, *self._due][taken] <= saved.position <= [*self._due, self._due[-1]][taken]:
                raise ValueError("its place in the training is impossible")
            self._progress = saved
            self._restore(arrays)

    def _require_finite(self, *values: float | np.ndarray) -> None:
        if not all((np.abs(value) < LARGEST_NUMBER).all() for value in values):
            raise Cst2Error(
                "Training diverged: the loss or the weights have grown without bound. The likely "
                f"cause is too high a rate: try a tenth of rate={self.run.settings['rate']}."
            )

    @property
    def _checkpoint_kind(self) -> str:
        return "language model checkpoint" if self.run.task == "lm" else "network checkpoint"

    @abstractmethod
    def _update(self) -> torch.Tensor:
        """Take the step at the present position, and return its mean loss."""

    @abstractmethod
    def _snapshot(self) -> Snapshot: ...

    @abstractmethod
    def _state(self) -> dict[str, np.ndarray]: ...

    @abstractmethod
    def _restore(self, arrays: Mapping[str, np.ndarray]) -> None: ...


def snapshot_positions(first: int, steps: int, snapshots: int) -> list[int]:
    """`first`, and then up to `snapshots` more, evenly spread over the `steps` after it."""
    return sorted({first + round(steps * n / snapshots) for n in range(snapshots + 1)})
