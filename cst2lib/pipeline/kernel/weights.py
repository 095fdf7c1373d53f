"""One stage's weights: a row for each feature that has ever been updated, found by its key.

The map is exact, so two features never share a row, and most word × tag rows never exist.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from cst2lib.pipeline.kernel.jit import jit

PRUNE_BELOW = 0.01
LARGEST = float(np.finfo(np.float16).max)  # saved weights are 16-bit floats


class Table(NamedTuple):
    """The arrays that the kernel works on."""

    slots: np.ndarray  # (2 × capacity, 2): a key and 1 + its row, or zeros; linear probing
    keys: np.ndarray  # (capacity,)
    rows: np.ndarray  # (capacity, classes) float32
    squares: np.ndarray  # (capacity,): each row's sum of squared gradients, for adaptive rates
    used: np.ndarray  # (1,): how many rows exist


@jit
def home_slot(slots: np.ndarray, key: np.uint64) -> int:
    return np.intp(key >> np.uint64(24)) & (len(slots) - 1)  # type: ignore[return-value]


@jit
def _slot(slots: np.ndarray, key: np.uint64) -> int:
    slot = home_slot(slots, key)
    while slots[slot, 0] != key and slots[slot, 1] != 0:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@jit
def find(slots: np.ndarray, key: np.uint64) -> int:
    """The key's row, or -1."""
    return np.intp(slots[_slot(slots, key), 1]) - 1  # type: ignore[return-value]


@jit
def find_or_add(table: Table, key: np.uint64) -> int:
    slot = _slot(table.slots, key)
    if table.slots[slot, 1] == 0:
        table.keys[table.used[0]] = key
        table.used[0] += 1
        table.slots[slot, 0] = key
        table.slots[slot, 1] = table.used[0]
    return np.intp(table.slots[slot, 1]) - 1  # type: ignore[return-value]


@jit
def _add_all(table: Table, keys: np.ndarray) -> None:
    for key in keys:
        find_or_add(table, key)


@jit
def _squared_norms(now: np.ndarray, earlier: np.ndarray) -> tuple[float, float]:
    change = size = 0.0
    for i in range(len(now)):
        change += (now[i] - (earlier[i] if i < len(earlier) else 0.0)) ** 2
        size += now[i] ** 2
    return change, size


def _table(keys: np.ndarray, classes: int, spare: int = 0) -> Table:
    capacity = 1 << (len(keys) + spare).bit_length()
    table = Table(
        np.zeros((2 * capacity, 2), np.uint64),
        np.zeros(capacity, np.uint64),
        np.zeros((capacity, classes), np.float32),
        np.zeros(capacity, np.float32),
        np.zeros(1, np.int64),
    )
    _add_all(table, np.require(keys, np.uint64, "CW"))
    if table.used[0] != len(keys):
        raise ValueError("a feature occurs twice")
    return table


class Weights:
    def __init__(self, table: Table) -> None:
        self.table = table

    @classmethod
    def zeros(cls, classes: int) -> "Weights":
        return cls(_table(np.zeros(0, np.uint64), classes))

    def __len__(self) -> int:
        return int(self.table.used[0])

    @property
    def rows(self) -> np.ndarray:
        return self.table.rows[: len(self)]

    @property
    def classes(self) -> int:
        return self.table.rows.shape[1]

    @property
    def in_range(self) -> bool:
        """False once training has diverged."""
        return bool(self.rows.min(initial=0) > -LARGEST and self.rows.max(initial=0) < LARGEST)

    def change_since(self, earlier_rows: np.ndarray) -> float:
        """‖θ − earlier θ‖ / ‖θ‖. Rows keep their places, and new ones were zero."""
        change, size = _squared_norms(self.rows.ravel(), earlier_rows.ravel())
        return float(np.sqrt(change / size)) if size else 0.0

    def row(self, key: np.uint64) -> np.ndarray:
        """A float64 copy; zeros for a feature that has no row."""
        row = find(self.table.slots, key)
        return self.rows[row].astype(float) if row >= 0 else np.zeros(self.classes)

    def set_row(self, key: np.uint64, values: np.ndarray | float) -> None:
        self.reserve(1)
        self.table.rows[find_or_add(self.table, key)] = values

    def reserve(self, spare: int) -> None:
        if len(self) + spare > len(self.table.keys):
            self.table = Weights.from_state(self.state(), self.classes, spare).table

    def copy(self) -> "Weights":
        return Weights.from_state(self.state(), self.classes)

    def state(self) -> dict[str, np.ndarray]:
        """Everything that training needs to go on exactly as it would have."""
        used, table = len(self), self.table
        return {"keys": table.keys[:used], "rows": self.rows, "squares": table.squares[:used]}

    @classmethod
    def from_state(cls, state: Mapping[str, np.ndarray], classes: int, spare: int = 0) -> "Weights":
        table = _table(state["keys"], classes, spare)
        table.rows[: len(state["keys"])] = state["rows"]
        table.squares[: len(state["keys"])] = state["squares"]
        return cls(table)

    def pruned(self) -> "Weights":
        """The weights as they would be after saving and loading."""
        return Weights.from_packed(self.packed(), self.classes)

    def packed(self) -> dict[str, np.ndarray]:
        """The weights that matter, as 16-bit floats, with a bit to say where each belongs."""
        large = self.rows >= PRUNE_BELOW
        large |= self.rows <= -PRUNE_BELOW
        mask = np.packbits(large, axis=1)
        kept = mask.any(axis=1)
        values = self.rows[large].astype(np.float16)
        return {"keys": self.table.keys[: len(self)][kept], "mask": mask[kept], "values": values}

    @classmethod
    def from_packed(cls, packed: Mapping[str, np.ndarray], classes: int) -> "Weights":
        keys, mask, values = packed["keys"], packed["mask"], packed["values"]
        if keys.ndim != 1 or mask.shape != (len(keys), -(-classes // 8)):
            raise ValueError("the weights do not match the labels")
        large = np.unpackbits(mask, axis=1, count=classes).view(bool)
        if values.shape != (np.count_nonzero(large),) or not np.isfinite(values).all():
            raise ValueError("some weights are missing or are not numbers")
        weights = cls(_table(keys, classes))
        weights.rows[large] = values.astype(np.float32)
        return weights
