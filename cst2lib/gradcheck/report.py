"""Compare a gradient with what was expected, and show the outcome as text or in a notebook."""

from dataclasses import dataclass
from html import escape
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from cst2lib.errors import Cst2Error
from cst2lib.gradcheck.diagnosis import Clues, Diagnosis, diagnose
from cst2lib.gradcheck.differences import Loss, agree, measure, relative_error

# exact: the derivative of the loss. truncated: of the loss with some paths held constant.
# surrogate: of a smooth stand-in for a step that has no useful derivative.
Kind = Literal["exact", "truncated", "surrogate"]

NO_CLUES = Clues()
_DRAWN = 8  # the most rows and columns that are drawn
_UNMEASURABLE = Diagnosis(
    "unmeasurable",
    "Finite differences cannot judge any gradient here: the loss is flat, saturated or at a kink. "
    "Check at another point, with smaller weights.",
)


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    name: str
    kind: Kind
    yours: np.ndarray
    expected: np.ndarray
    error: float  # the relative error at `worst`
    worst: tuple[int, ...] | None  # None if entries could not be compared
    diagnosis: Diagnosis | None  # None if it passed

    @property
    def passed(self) -> bool:
        return self.diagnosis is None

    def __bool__(self) -> bool:
        return self.passed

    def _lines(self) -> list[str]:
        title = f"{self.name} ({self.kind})"
        if self.diagnosis is None:
            return [f"✓ {title}: relative error {self.error:.0e}"]
        lines = [f"✗ {title}: {self.diagnosis.advice}"]
        if self.worst is not None:
            lines.append(
                f"Worst entry {list(self.worst) or ''}: expected {self.expected[self.worst]:.6g}, "
                f"yours {self.yours[self.worst]:.6g}, relative error {self.error:.2g}."
            )
        return lines

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _repr_html_(self) -> str:
        text = "".join(f"<div>{escape(line)}</div>" for line in self._lines())
        if self.diagnosis in (None, _UNMEASURABLE):
            return text
        sides = {"expected": self.expected, "yours": self.yours}
        scale = max(np.abs(side[np.isfinite(side)]).max(initial=0) for side in sides.values())
        grids = "".join(_grid(name, side, scale, self.worst) for name, side in sides.items())
        return f'{text}<div style="display:flex;flex-wrap:wrap;gap:0 2em">{grids}</div>'


def _grid(name: str, values: np.ndarray, scale: float, worst: tuple[int, ...] | None) -> str:
    """The entries around the worst one, shaded by size and sign."""
    from cst2lib.figures.style import NEGATIVE, POSITIVE, tint  # `cst2 check` needs no Plotly

    shape = (int(np.prod(values.shape[:-1])), values.shape[-1] if values.ndim else 1)
    flat = np.ravel_multi_index(worst, values.shape) if worst else 0
    row, column = divmod(int(flat), max(shape[1], 1))
    top, left = row - row % _DRAWN, column - column % _DRAWN
    rows = []
    for i, entries in enumerate(values.reshape(shape)[top : top + _DRAWN], top):
        cells = []
        for j, value in enumerate(entries[left : left + _DRAWN], left):
            depth = 0.6 * abs(value) / scale if scale and np.isfinite(value) else 0
            style = f"background:{tint(POSITIVE if value > 0 else NEGATIVE, depth)}"
            if worst is not None and (i, j) == (row, column):
                style += ";outline:2px solid;outline-offset:-2px"
            cells.append(f'<td style="{style}">{value + 0.0:.3g}</td>')
        rows.append(f"<tr>{''.join(cells)}</tr>")
    part = f", from [{top}, {left}]" if max(shape) > _DRAWN else ""
    return (
        f'<div style="margin-top:.5em"><b>{name}</b> {values.shape}{part}'
        f'<table style="margin:0">{"".join(rows)}</table></div>'
    )


def _numbers(gradient: ArrayLike) -> np.ndarray:
    try:
        return np.asarray(gradient).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError):
        raise Cst2Error(f"A gradient must be an array of numbers, not {gradient!r}.") from None


def _judge(
    yours: np.ndarray, expected: np.ndarray, noise: np.ndarray, name: str, kind: Kind, clues: Clues
) -> Report:
    if yours.shape != expected.shape or not np.isfinite(yours).all():
        diagnosis = diagnose(yours, expected, noise, clues)
        return Report(name, kind, yours, expected, np.inf, None, diagnosis)
    wrong = ~agree(yours, expected, noise)
    errors = relative_error(yours, expected) * (np.maximum(abs(yours), abs(expected)) > noise)
    ranking = errors.round(3) * wrong + 1e-4 * _shares(yours - expected) if wrong.any() else errors
    worst = tuple(int(i) for i in np.unravel_index(np.argmax(ranking), ranking.shape))
    found = diagnose(yours, expected, noise, clues) if wrong.any() else None
    return Report(name, kind, yours, expected, float(errors[worst]), worst, found)


def _shares(gaps: np.ndarray) -> np.ndarray:
    """Among entries that are equally wrong, the largest is the most telling."""
    return np.abs(gaps) / np.abs(gaps).max()


def compare(
    yours: ArrayLike,
    expected: ArrayLike,
    *,
    name: str = "gradient",
    kind: Kind = "exact",
    clues: Clues = NO_CLUES,
) -> Report:
    """Judge a gradient against one that is known to be right, such as autograd's."""
    wanted = _numbers(expected)
    if not wanted.size or not np.isfinite(wanted).all():
        raise Cst2Error("The expected gradient must hold at least one number, and no nan or inf.")
    rounding = np.full(wanted.shape, 1e-13 * np.abs(wanted).max())
    return _judge(_numbers(yours), wanted, rounding, name, kind, clues)


def check_gradient(
    yours: ArrayLike,
    loss: Loss,
    at: ArrayLike,
    *,
    name: str = "gradient",
    kind: Kind = "exact",
    clues: Clues = NO_CLUES,
    flat: bool = False,
) -> Report:
    """Judge `yours`, the gradient of `loss` at the point `at`, by centred finite differences.

    For a truncated or surrogate gradient, `loss` is the frozen or smoothed loss that it belongs
    to. A point where the loss does not move proves nothing and fails, unless `flat` says that a
    zero gradient is the very claim, as it is for an argmax.
    """
    gradient, point = _numbers(yours), _numbers(at)
    if not point.size:
        raise Cst2Error("The point to check at is empty.")
    expected, noise = measure(loss, point)
    if flat and not expected.any():
        noise = np.zeros_like(noise)
    elif noise.max() >= 0.01 * np.abs(expected).max():
        return Report(name, kind, gradient, expected, np.inf, None, _UNMEASURABLE)
    return _judge(gradient, expected, noise, name, kind, clues)
