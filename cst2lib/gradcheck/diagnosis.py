"""From the pattern of a mismatch to its likely cause: try each usual repair and see which fits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cst2lib.gradcheck.differences import agree


@dataclass(frozen=True)
class Clues:
    """What the checker may know about the forward pass. Each makes a diagnosis more definite."""

    activations: Sequence[ArrayLike] = ()  # the outputs of each layer of logistic nodes
    indices: Sequence[int] = ()  # the rows that were looked up, repeats included
    paths: Mapping[str, ArrayLike] = field(default_factory=dict)  # each one's share of the total


class Diagnosis(NamedTuple):
    cause: str
    advice: str


@dataclass(frozen=True)
class _Mismatch:
    yours: np.ndarray
    expected: np.ndarray
    noise: np.ndarray
    clues: Clues

    def fits(self, repaired: np.ndarray) -> bool:
        same_shape = repaired.shape == self.expected.shape
        return same_shape and bool(agree(repaired, self.expected, self.noise).all())

    @property
    def wrong(self) -> np.ndarray:
        return ~agree(self.yours, self.expected, self.noise)

    @property
    def wrong_rows(self) -> list[int]:
        return np.unique(np.nonzero(np.atleast_1d(self.wrong))[0]).tolist()


def _shape(case: _Mismatch) -> Diagnosis | None:
    if case.fits(case.yours.T):
        return Diagnosis("transpose", "Yours is the transpose. Swap the factors of the product.")
    if case.yours.shape != case.expected.shape:
        return Diagnosis(
            "shape",
            f"Yours has shape {case.yours.shape}, not {case.expected.shape}. A gradient has one "
            "entry for each entry of the thing it is taken with respect to.",
        )
    return None


def _degenerate(case: _Mismatch) -> Diagnosis | None:
    if not np.isfinite(case.yours).all():
        return Diagnosis("not finite", "Yours holds nan or inf. Look for exp's overflow, or 0 / 0.")
    if not case.yours.any():
        return Diagnosis("zero", "Yours is all zero, but the loss does move, if only a little.")
    return None


def _sign(case: _Mismatch) -> Diagnosis | None:
    if case.fits(-case.yours):
        return Diagnosis(
            "sign",
            "The sign is flipped. Look for y − f in place of f − y. The gradient points uphill; "
            "the minus belongs in the update.",
        )
    return None


def _known_slope(case: _Mismatch) -> Diagnosis | None:
    for activation in map(np.asarray, case.clues.activations):
        slope = activation * (1 - activation)
        if slope.ndim and slope.shape != case.yours.shape[-slope.ndim :]:
            continue
        if case.fits(case.yours * slope):
            return Diagnosis(
                "missing slope", "A factor σ(1 − σ) is missing: the slope of a logistic node."
            )
        if slope.all() and case.fits(case.yours / slope):
            return Diagnosis("extra slope", "There is one factor σ(1 − σ) too many.")
    return None


def _known_path(case: _Mismatch) -> Diagnosis | None:
    for name, share in case.clues.paths.items():
        if case.fits(case.yours + np.asarray(share)):
            return Diagnosis(
                "forgotten path",
                f"A path is forgotten: {name}. What reaches the loss by several paths gets the "
                "sum of their gradients.",
            )
    return None


def _repeated_index(case: _Mismatch) -> Diagnosis | None:
    rows, counts = np.unique(case.clues.indices, return_counts=True)
    if set(case.wrong_rows) <= set(rows[counts > 1].tolist()):
        return Diagnosis(
            "repeated index",
            f"Only rows that were read more than once are wrong ({case.wrong_rows}): a repeated "
            "index was overwritten. d[rows] += v keeps one write; np.add.at(d, rows, v) adds all.",
        )
    return None


def _factor(case: _Mismatch) -> Diagnosis | None:
    largest = np.argmax(np.abs(case.expected))
    if not case.yours.flat[largest] or not case.expected.flat[largest]:
        return None
    factor = case.yours.flat[largest] / case.expected.flat[largest]
    if not case.fits(case.yours / factor):
        return None
    whole = max(abs(factor), 1 / abs(factor))
    suspects = ["a factor that every entry shares, such as δ, worked out wrongly"]
    if np.isclose(whole, round(whole)):
        suspects = ["a lost ½ or 2, or a mean mixed up with a sum"]
    elif case.expected.size == 1:
        suspects.append("any other slip: with a single entry, they all look like a factor")
    if factor > 4 - 1e-6:  # a slope is at most ¼
        suspects.insert(0, "a missing σ(1 − σ)")
    return Diagnosis(
        "constant factor",
        f"Yours is off by a constant factor: {factor:.4g} times the expected throughout. "
        f"Look for {', or '.join(suspects)}.",
    )


def _guessed_slope(case: _Mismatch) -> Diagnosis | None:
    used = case.yours != 0
    ratios = case.expected[used] / case.yours[used]
    if not case.wrong[~used].any() and ((ratios > 0) & (ratios <= 0.25 + 1e-6)).all():
        return Diagnosis(
            "missing slope",
            "Every entry has the right sign but is at least 4 times too large, as when a factor "
            "σ(1 − σ) is missing.",
        )
    return None


def _partly_right(case: _Mismatch) -> Diagnosis | None:
    if not case.yours[case.wrong].any():
        return Diagnosis(
            "forgotten path",
            f"Yours is right wherever it is not zero, so a path is forgotten: the one that "
            f"reaches rows {case.wrong_rows}.",
        )
    if case.yours[~case.wrong].any():
        return Diagnosis(
            "missing term",
            f"Some entries are right; the wrong ones are in rows {case.wrong_rows}. If those are "
            "used more than once, look for a repeated index overwritten or a forgotten path.",
        )
    return None


_RULES = (
    *(_shape, _degenerate, _sign, _known_slope, _known_path, _repeated_index),
    *(_factor, _guessed_slope, _partly_right),
)
_UNKNOWN = Diagnosis(
    "unknown",
    "No single slip explains this. Look for a forgotten path, then check one factor at a time, "
    "starting from the loss.",
)


def diagnose(yours: np.ndarray, expected: np.ndarray, noise: np.ndarray, clues: Clues) -> Diagnosis:
    case = _Mismatch(yours, expected, noise, clues)
    with np.errstate(invalid="ignore"):
        return next(filter(None, (rule(case) for rule in _RULES)), _UNKNOWN)
