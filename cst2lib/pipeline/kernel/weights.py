"""One stage's weights: a row for each feature that has ever been updated, found by its key.

The map is exact, so two features never share a row, and most word × tag rows never exist.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from cst2lib.pipeline.kernel.jit import jit, padded, prefetch

PRUNE_BELOW = float(np.float16(0.01))  # exact in 16 bits, so pruning twice changes nothing
LARGEST = float(np.finfo(np.float16).max)  # saved weights are 16-bit floats
_CACHE_LINE = 64


class Table(NamedTuple):
    """The arrays that the kernel works on."""

    slots: np.ndarray  # (2 × capacity, 2): a key and 1 + its row, or zeros; linear probing
    keys: np.ndarray  # (capacity,)
    rows: np.ndarray  # (capacity, padded classes) float32
    used: np.ndarray  # (1,): how many rows exist


@jit
def home_slot(slots: np.ndarray, key: np.uint64) -> Any:
    return np.intp(key >> np.uint64(24)) & (len(slots) - 1)


@jit
def _slot(slots: np.ndarray, key: np.uint64) -> int:
    slot = home_slot(slots, key)
    while slots[slot, 0] != key and slots[slot, 1] != 0:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@jit
def find(slots: np.ndarray, key: np.uint64) -> Any:
    """The key's row, or -1."""
    return np.intp(slots[_slot(slots, key), 1]) - 1


@jit
def find_or_add(table: Table, key: np.uint64) -> Any:
    slot = _slot(table.slots, key)
    if table.slots[slot, 1] == 0:
        table.keys[table.used[0]] = key
        table.used[0] += 1
        table.slots[slot, 0] = key
        table.slots[slot, 1] = table.used[0]
    return np.intp(table.slots[slot, 1]) - 1


@jit
def _add_all(table: Table, keys: np.ndarray) -> None:
    for i in range(len(keys)):
        prefetch(table.slots, home_slot(table.slots, keys[min(i + 16, len(keys) - 1)]), 0)
        find_or_add(table, keys[i])


@jit
def _squared_norms(now: np.ndarray, earlier: np.ndarray) -> tuple[float, float]:
    change = size = 0.0
    for i in range(len(now)):
        change += (now[i] - (earlier[i] if i < len(earlier) else 0.0)) ** 2
        size += now[i] ** 2
    return change, size


def _table(keys: np.ndarray, classes: int, spare: int = 0) -> Table:
    capacity, width = 1 << (len(keys) + spare).bit_length(), padded(classes)
    floats = np.zeros(capacity * width + _CACHE_LINE, np.float32)
    skip = -floats.ctypes.data % _CACHE_LINE // floats.itemsize  # rows then span fewer lines
    table = Table(
        np.zeros((2 * capacity, 2), np.uint64),
        np.zeros(capacity, np.uint64),
        floats[skip : skip + capacity * width].reshape(capacity, width),
        np.zeros(1, np.int64),
    )
    _add_all(table, np.require(keys, np.uint64, ("C", "W")))
    if table.used[0] != len(keys):
        raise ValueError("a feature occurs twice")
    return table


class Weights:
    def __init__(self, keys: np.ndarray, classes: int, spare: int = 0) -> None:
        """A row of zeros for each key."""
        self.classes, self.table = classes, _table(keys, classes, spare)

    @classmethod
    def empty(cls, classes: int) -> "Weights":
        return cls(np.zeros(0, np.uint64), classes)

    def __len__(self) -> int:
        return int(self.table.used[0])

    @property
    def rows(self) -> np.ndarray:
        """With their padding, which must stay zero."""
        return self.table.rows[: len(self)]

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
        return self.rows[row, : self.classes].astype(float) if row >= 0 else np.zeros(self.classes)

    def set_row(self, key: np.uint64, values: np.ndarray | float) -> None:
        self.reserve(1)
        self.table.rows[find_or_add(self.table, key), : self.classes] = values

    def reserve(self, spare: int) -> None:
        if len(self) + spare > len(self.table.keys):
            self.table = Weights.from_state(self.state(), self.classes, spare).table

    def copy(self) -> "Weights":
        return Weights.from_state(self.state(), self.classes)

    def state(self) -> dict[str, np.ndarray]:
        """Everything that training needs to go on exactly as it would have."""
        return {"keys": self.table.keys[: len(self)], "rows": self.rows}

    @classmethod
    def from_state(cls, state: Mapping[str, np.ndarray], classes: int, spare: int = 0) -> "Weights":
        weights = cls(state["keys"], classes, spare)
        weights.rows[:] = state["rows"]
        return weights

    def prune(self) -> None:
        """Make the weights what they would be after saving and loading."""
        large = self._large()
        kept = self.rows[large].astype(np.float16)
        self.rows[:] = 0
        self.rows[large] = kept

    def _large(self) -> np.ndarray:
        large = self.rows >= PRUNE_BELOW
        large |= self.rows <= -PRUNE_BELOW
        return large

    def packed(self) -> dict[str, np.ndarray]:
        """The weights that matter, as 16-bit floats, with a bit to say where each belongs."""
        large = self._large()
        mask = np.packbits(large).reshape(len(self), padded(self.classes) // 8)
        kept = mask.any(axis=1)
        values = self.rows[large].astype(np.float16)
        return {"keys": self.table.keys[: len(self)][kept], "mask": mask[kept], "values": values}

    @classmethod
    def from_packed(cls, packed: Mapping[str, np.ndarray], classes: int) -> "Weights":
        keys, mask, values = packed["keys"], packed["mask"], packed["values"]
        if keys.ndim != 1 or mask.shape != (len(keys), padded(classes) // 8):
            raise ValueError("the weights do not match the labels")
        large = np.unpackbits(mask).view(bool)
        if values.shape != (np.count_nonzero(large),) or not np.isfinite(values).all():
            raise ValueError("some weights are missing or are not numbers")
        weights = cls(keys, classes)
        weights.rows.ravel()[large] = values.astype(np.float32)
        return weights
