"""Centred finite differences in float64, and how far they can be trusted."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cst2lib.errors import Cst2Error

Loss = Callable[[np.ndarray], Any]

STEP = 1e-5  # near the cube root of float64's precision, where the two kinds of error balance
TOLERANCE = 1e-6


def _value(loss: Loss, at: np.ndarray) -> float:
    value = np.asarray(loss(at.copy()))
    if value.size != 1 or value.dtype.kind not in "fiu" or not np.isfinite(value):
        raise Cst2Error(f"A loss must return one finite number, but this one returned {value}.")
    return float(value.item())


def numerical_gradient(loss: Loss, at: ArrayLike, step: float = STEP) -> np.ndarray:
    """(L(x + h) − L(x − h)) / 2h, for each entry of x in turn."""
    if not step > 0:
        raise Cst2Error(f"The step must be above zero, not {step}.")
    point = np.array(at, dtype=np.float64)
    gradient = np.zeros_like(point)
    for index in np.ndindex(point.shape):
        above, below = point.copy(), point.copy()
        above[index] += step
        below[index] -= step
        gradient[index] = (_value(loss, above) - _value(loss, below)) / (2 * step)
    return gradient


def measure(loss: Loss, at: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The numerical gradient, and a bound on each entry's own error.

    Doubling the step shows the error from curvature and kinks; rounding adds the rest.
    """
    gradient = numerical_gradient(loss, at)
    wider = numerical_gradient(loss, at, 2 * STEP)
    size = abs(_value(loss, np.array(at, dtype=np.float64)))
    return gradient, np.abs(wider - gradient) + 16 * np.finfo(np.float64).eps * size / STEP


def relative_error(a: ArrayLike, b: ArrayLike) -> np.ndarray:
    """|a − b| / max(|a|, |b|) for each entry, and 0 where both are 0.

    Nothing is added to the divisor: that would let zero pass for a gradient of 1e-7.
    """
    first, second = np.asarray(a, dtype=np.float64), np.asarray(b, dtype=np.float64)
    size = np.maximum(np.abs(first), np.abs(second))
    return np.abs(first - second) / np.where(size > 0, size, 1)


def agree(a: np.ndarray, b: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """For each entry: is the gap within the tolerance, or within the error of measuring b?"""
    return (relative_error(a, b) <= TOLERANCE) | (np.abs(a - b) <= noise)
