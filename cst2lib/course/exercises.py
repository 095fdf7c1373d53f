"""Exercises that check themselves. `...` is a blank, and no answer can stop the notebook."""

import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from numbers import Real
from textwrap import shorten
from typing import Any, Literal

import numpy as np

from cst2lib import figures
from cst2lib.gradcheck import Clues, Report, check_gradient
from cst2lib.gradcheck.report import NO_CLUES, Kind

_LOOKS = {
    "blank": ("○", "not answered yet", figures.CONTROL),
    "wrong": ("✗", "not right yet", figures.DIFFERS),
    "right": ("✓", "right", figures.TAG),
}


@dataclass(frozen=True, repr=False)
class Outcome:
    exercise: str
    status: Literal["blank", "wrong", "right"]
    remark: str = ""
    report: Report | None = None

    @property
    def _headline(self) -> str:
        mark, words, _ = _LOOKS[self.status]
        return f"{mark} Exercise {self.exercise}: {words}."

    def __repr__(self) -> str:
        report = "" if self.report is None else f"\n{self.report!r}"
        return f"{self._headline} {self.remark}{report}"

    def _repr_html_(self) -> str:
        report = "" if self.report is None else self.report._repr_html_()
        return figures.Html(
            f'<div style="border-left:4px solid {_LOOKS[self.status][2]};padding:.3em .8em">'
            f"<b>{figures.plain(self._headline)}</b> "
            f'<span style="white-space:pre-wrap">{figures.plain(self.remark)}</span>{report}</div>'
        )


class _Blank(Exception):
    pass


def _filled(value: Any) -> Any:
    if value is ...:
        raise _Blank
    if isinstance(value, tuple | list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            _filled(part)
    return value


def _attempt(exercise: str, judge: Callable[[], Outcome]) -> Outcome:
    try:
        return judge()
    except Exception as error:  # whatever the student's code raises is feedback, not a crash
        if isinstance(error, _Blank) or "ellipsis" in str(error):
            return Outcome(exercise, "blank", "Replace each ... and run the cell again.")
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame.line for frame in frames if frame.line and "ipykernel" in frame.filename]
        place = f"\nin the line: {own[-1]}" if own else ""
        return Outcome(exercise, "wrong", f"{type(error).__name__}: {error}{place}")


def _call(function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    result = _filled(function(*deepcopy(arguments)))
    if result is None:
        raise ValueError("the function gave back None. Is a `return` missing?")
    return result


def _same(yours: Any, expected: Any, within: float) -> bool:
    if isinstance(expected, Mapping):
        keys = isinstance(yours, Mapping) and yours.keys() == expected.keys()
        return keys and all(_same(yours[key], expected[key], within) for key in expected)
    yours, expected = (
        side.tolist() if isinstance(side, np.ndarray | np.generic) else side
        for side in (yours, expected)
    )
    if isinstance(expected, tuple | list):
        length = isinstance(yours, tuple | list) and len(yours) == len(expected)
        return length and all(_same(a, b, within) for a, b in zip(yours, expected, strict=True))
    if isinstance(expected, set) and isinstance(yours, tuple | list):
        return set(yours) == expected
    if isinstance(expected, float) and isinstance(yours, Real):
        return abs(float(yours) - expected) <= within * abs(expected) + 1e-14
    return bool(np.array_equal(yours, expected))


def _brief(value: Any) -> str:
    with np.printoptions(precision=5, threshold=24, legacy="1.25"):
        return shorten(repr(value), 200, placeholder=" …")


def check_answer(exercise: str, yours: Any, expected: Any, *, within: float = 0.02) -> Outcome:
    """Judge a prediction without giving the answer away. Floats may be off by `within`."""

    def judge() -> Outcome:
        if _same(_filled(yours), expected, within):
            return Outcome(exercise, "right")
        remark = f"It is not {_brief(yours)}."
        if isinstance(yours, Real) and isinstance(expected, Real) and type(yours) is not bool:
            remark = f"{_brief(yours)} is too {'low' if yours < expected else 'high'}."
        elif isinstance(yours, tuple | list) and isinstance(expected, tuple | list | np.ndarray):
            pairs = enumerate(zip(yours, expected, strict=False), 1)
            wrong = [str(place) for place, (a, b) in pairs if not _same(a, b, within)]
            entry = "entry" if len(wrong) == 1 else "entries"
            remark = f"Counting from 1, look again at {entry} {', '.join(wrong)}."
            if len(yours) != len(expected):
                remark = f"The answer has {len(expected)} entries, and yours has {len(yours)}."
        elif isinstance(yours, dict) and isinstance(expected, dict) and {*yours} == {*expected}:
            wrong = [repr(key) for key in yours if not _same(yours[key], expected[key], within)]
            remark = f"Look again at {', '.join(wrong)}."
        return Outcome(exercise, "wrong", remark)

    return _attempt(exercise, judge)


def check_function(
    exercise: str,
    function: Callable[..., Any],
    examples: Iterable[tuple[Sequence[Any], Any]],
    *,
    within: float = 1e-4,
) -> Outcome:
    """Try `function` on each pair of (arguments, expected result), and show the first it misses."""

    def judge() -> Outcome:
        for arguments, expected in examples:
            result = _call(function, arguments)
            if not _same(result, expected, within):
                return Outcome(
                    exercise,
                    "wrong",
                    f"\nGiven: {', '.join(map(_brief, arguments))}"
                    f"\nExpected: {_brief(expected)}\nYours: {_brief(result)}",
                )
        return Outcome(exercise, "right")

    return _attempt(exercise, judge)


def check_backward(
    exercise: str,
    function: Callable[..., Any],
    loss: Callable[..., Any],
    *points: Sequence[Any],
    kind: Kind = "exact",
    clues: Clues = NO_CLUES,
) -> Outcome:
    """Is `function` the gradient of `loss` with respect to their first argument?

    Each of `points` is a tuple of arguments for both. Finite differences are the judge.
    """

    def at(first: Any, *rest: Any) -> Report:
        yours = _call(function, (first, *rest))
        return check_gradient(
            yours, lambda x: loss(x, *rest), first, name="your gradient", kind=kind, clues=clues
        )

    def judge() -> Outcome:
        for point in points:
            report = at(*point)
            if not report:
                return Outcome(exercise, "wrong", report=report)
        return Outcome(exercise, "right", report=report)

    return _attempt(exercise, judge)
