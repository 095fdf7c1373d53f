"""Everything about a trainer that changes as it trains, and how it is saved and restored."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from cst2lib import storage
from cst2lib.pipeline.kernel.engine import Engine
from cst2lib.pipeline.kernel.layout import Text
from cst2lib.pipeline.kernel.weights import Weights
from cst2lib.runs import Run
from cst2lib.stepping import require_same_run

_KIND = "pipeline checkpoint"


@dataclass
class Progress:
    run: Run
    position: int = 0  # in the schedule
    step: int = 0  # Algorithm 1's t
    loss: float = 0.0  # summed since the last snapshot
    seconds: float = 0.0
    converged: bool = False


@dataclass
class State:
    progress: Progress
    engine: Engine
    usage: np.ndarray
    start: Engine | None = None
    control: Engine | None = None
    last_epoch: list[np.ndarray] = field(default_factory=list)  # each stage's rows

    def begin(self) -> None:
        """Mark t = 0. The control's lower stages never change, so it shares the start's."""
        self.start = self.engine.copy()
        *lower, last = self.start.weights
        self.last_epoch = [weights.rows for weights in self.start.weights]
        if self.engine.settings.control and lower:
            self.control = replace(self.start, weights=(*lower, last.copy()))

    def end_epoch(self) -> float:
        """The convergence test's figure: the largest ‖θ − θ an epoch ago‖ / ‖θ‖ of any stage."""
        weights = self.engine.weights
        change = max(w.change_since(rows) for w, rows in zip(weights, self.last_epoch, strict=True))
        self.last_epoch.clear()  # before the next copy is made
        self.last_epoch += [stage.rows.copy() for stage in weights]
        return change

    def finish(self) -> None:
        """Prune, so that the last score is the saved model's; the control too, to be fair."""
        self.last_epoch.clear()
        if self.control:
            *lower, last = self.control.weights  # `lower` is also the start's, which stays whole
            self.control = replace(self.control, weights=(*(each.copy() for each in lower), last))
        for weights in (*self.engine.weights, *(self.control.weights if self.control else ())):
            weights.prune()


@dataclass(frozen=True)
class _Saved:
    progress: Progress
    fingerprint: str


def _fingerprint(engine: Engine, texts: Sequence[Text]) -> str:
    digest = hashlib.sha256()
    for array in (*engine.wiring, *(array for text in texts for array in text)):
        digest.update(array.tobytes())
    return digest.hexdigest()


def save(state: State, texts: Sequence[Text], folder: str | os.PathLike[str]) -> None:
    groups = {"live": state.engine.weights}
    if state.start:
        groups["start"] = state.start.weights
    if state.control:
        groups["control"] = state.control.weights[-1:]
    arrays = {
        f"{group}.{number}.{name}": array
        for group, stages in groups.items()
        for number, weights in enumerate(stages)
        for name, array in weights.state().items()
    }
    arrays |= {f"last_epoch.{number}": rows for number, rows in enumerate(state.last_epoch)}
    saved = _Saved(state.progress, _fingerprint(state.engine, texts))
    path = Path(folder) / storage.CHECKPOINT_FILE
    storage.save(path, _KIND, saved, {**arrays, "usage": state.usage})


def load(fresh: State, texts: Sequence[Text], folder: str | os.PathLike[str]) -> State:
    engine, path = fresh.engine, Path(folder) / storage.CHECKPOINT_FILE
    with storage.load(path, _KIND, _Saved) as (saved, arrays):
        same_data = saved.fingerprint == _fingerprint(engine, texts)
        require_same_run(path, saved.progress.run, fresh.progress.run, same_data)

        def stages(group: str, like: Sequence[Weights]) -> tuple[Weights, ...]:
            return tuple(
                Weights.from_state(storage.arrays_under(f"{group}.{n}.", arrays), blank.classes)
                for n, blank in enumerate(like)
            )

        if arrays["usage"].shape != fresh.usage.shape:
            raise ValueError("the tags' usage does not match the labels")
        live = replace(engine, weights=stages("live", engine.weights))
        state = State(saved.progress, live, np.array(arrays["usage"], float))
        state.last_epoch = list(storage.arrays_under("last_epoch.", arrays).values())
        if saved.progress.run.snapshots:
            state.start = replace(engine, weights=stages("start", engine.weights))
            if "control.0.keys" in arrays:
                own = stages("control", engine.weights[-1:])
                state.control = replace(engine, weights=(*state.start.weights[:-1], *own))
        return state
