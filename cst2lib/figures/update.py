"""One word's update, forward and then backward, with the real numbers in the paper's equations."""

import math
from collections.abc import Sequence

import numpy as np

from cst2lib.figures.results import table
from cst2lib.figures.style import Html, plain
from cst2lib.pipeline.explain import Move, Update
from cst2lib.pipeline.settings import Settings
from cst2lib.pipeline.templates import Feature

_ROWS = 4
_AGREEMENT = 1e-3  # relative; a saturated node's finite difference has few good digits
_KINDS = {
    "exact": "The gradient is exact, with the winning labels held constant. A tagger’s feature "
    "that is also on at a neighbouring word gets that word’s share too.",
    "truncated": "As in the paper, the gradient is truncated: the neighbours’ outputs are held "
    "constant, in the finite difference too.",
    "surrogate": "The tagger’s gradient is a surrogate. A one-hot tag does not move when a weight "
    "is nudged, so the finite difference is zero and cannot agree.",
    "none": "The chunker sees fixed tags, so no gradient reaches the tagger.",
}


def update_view(update: Update, settings: Settings) -> Html:
    """`update` is from `pipeline.explain.explain`, and `settings` are that model's."""
    right = update.labels[int(update.y.argmax())]
    forward = [
        _card("1 The tagger reads x", _features(update.tagger_features)),
        _card("2 Its activations g", _bars(update.tags, update.g, "var(--tag)")),
        _card("3 The chunker reads φ (Eq. 1)", _features(update.chunker_features)),
        _card(
            f"4 Its outputs f; gold is {plain(right)}",
            _bars(update.labels, update.f, "var(--ours)"),
        ),
    ]
    tag = int(np.abs(update.tagger_delta).argmax())
    backward = [
        _card(
            f"5 The error δ (Eq. 4); L = {_number(update.loss)}",
            _delta(update, settings) + _bars(update.labels, update.delta),
        ),
        _card(
            "6 The gradient at each tag (Eq. 7)",
            _at_tag(update, tag, settings) + _bars(update.tags, update.d_g),
        ),
        _card(
            "7 Into the tagger (Eqs. 5 and 6)",
            _into_tagger(update, tag, settings) + _bars(update.tags, update.tagger_delta),
        ),
    ]
    moves = [
        _card("8 The chunker’s weights that move most", _moves(update.chunker_moves)),
        _card("9 The tagger’s weights that move most", _moves(update.tagger_moves)),
    ]
    note = _KINDS[update.kind] + " A weight moves by −η times its gradient."
    if settings.budget or settings.subtask_weight:
        note += " This is the chunker’s loss alone, without a tag budget or the tagger’s own loss."
    rows = "".join(
        f'<div class="stage"><span>{name}</span><div class="cards">{"".join(cards)}</div></div>'
        for name, cards in {"forward": forward, "backward": backward, "update": moves}.items()
    )
    return Html(f'{rows}<p class="note footnote">{note}</p>')


def _card(title: str, body: str) -> str:
    number, _, rest = title.partition(" ")
    return f'<div class="card"><b><span class="order">{number}</span>{rest}</b>{body}</div>'


def _number(value: float, digits: int = 3) -> str:
    return f"{value + 0.0:.{digits}g}".replace("-", "−")


def _factor(value: float) -> str:
    return f"({_number(value)})" if value < 0 else _number(value)


def _features(features: Sequence[tuple[Feature, float]]) -> str:
    # Those whose value is a tag's activation come first: the gradient goes back through them.
    chips = "".join(
        f"<span>{plain(feature)}{'' if value == 1 else f' <b>{_number(value)}</b>'}</span>"
        for feature, value in sorted(features, key=lambda pair: (pair[1] == 1, -pair[1]))
    )
    return f'<div class="chips" tabindex="0">{chips}</div>'


def _bars(names: Sequence[str], values: np.ndarray, colour: str | None = None) -> str:
    """The largest few. Activations fill their bar at 1; signed values at the largest."""
    full = 1.0 if colour else float(np.abs(values).max()) or 1.0
    rows = ""
    for node in np.argsort(-np.abs(values), kind="stable")[:_ROWS]:
        fill = colour or f"var(--{'negative' if values[node] < 0 else 'positive'})"
        bar = f'<i style="width:{abs(values[node]) / full:.0%};background:{fill}"></i>'
        rows += f'<tr><td>{plain(names[node])}</td><td class="meter">{bar}</td>'
        rows += f"<td>{_number(values[node])}</td></tr>"
    return f'<table class="bars">{rows}</table>'


def _equation(symbols: str, numbers: str, value: float) -> str:
    return f'<div class="equation"><i>{symbols}</i><br>= {numbers} = <b>{_number(value)}</b></div>'


def _delta(update: Update, settings: Settings) -> str:
    node = int(np.abs(update.delta).argmax())
    f, y, name = update.f[node], update.y[node], f"δ<sub>{plain(update.labels[node])}</sub>"
    error = f"{_number(f)} − {y:.0f}"
    if settings.loss == "cross-entropy" or settings.decoder == "viterbi":
        symbols, numbers = "f − y &nbsp;(for cross-entropy)", error
    elif settings.nodes == "softmax":
        mean = _factor(update.f @ (update.f - update.y))
        symbols, numbers = "f · (f − y − Σ f (f − y))", f"{_number(f)} · ({error} − {mean})"
    else:
        symbols, numbers = "(f − y) · f · (1 − f)", f"({error}) · {_number(f)} · {_number(1 - f)}"
    return _equation(f"{name} = {symbols}", numbers, update.delta[node])


def _at_tag(update: Update, tag: int, settings: Settings) -> str:
    if update.kind == "none":
        return _equation("∂L/∂g", "nothing flows back", 0)
    weights = update.theta_r[tag]
    largest = np.argsort(-np.abs(update.delta * weights))[:2]
    terms = [f"{_factor(update.delta[node])}·{_factor(weights[node])}" for node in largest]
    over = ", over nearby words too" * (settings.decoder == "viterbi")
    symbols = f"∂L/∂g<sub>{plain(update.tags[tag])}</sub> = Σ δ · θ<sub>c</sub>(r){over}"
    return _equation(symbols, " + ".join([*terms, "…"]), update.d_g[tag])


def _into_tagger(update: Update, tag: int, settings: Settings) -> str:
    g, d_g = update.g[tag], update.d_g[tag]
    if settings.nodes == "softmax":
        symbols = "g · (∂L/∂g − Σ g ∂L/∂g) · x(j)"
        numbers = f"{_number(g)} · ({_number(d_g)} − {_factor(update.g @ update.d_g)}) · 1"
    else:
        symbols = "∂L/∂g · g · (1 − g) · x(j)"
        numbers = f"{_number(d_g)} · {_number(g)} · {_number(1 - g)} · 1"
    name = f"∂L/∂θ<sub>s,{plain(update.tags[tag])}</sub>(j)"
    return _equation(f"{name} = {symbols}", numbers, update.tagger_delta[tag])


def _moves(moves: Sequence[Move]) -> str:
    rows = [
        (
            *(str(move.feature), move.label, _number(move.weight)),
            *(_number(move.gradient, 5), _number(move.numeric, 5)),
            "✓" if math.isclose(move.gradient, move.numeric, rel_tol=_AGREEMENT) else "✗",
        )
        for move in moves
        if move.gradient
    ]
    columns = ("Feature", "Node", "Weight", "Gradient", "Finite difference", "")
    return table(columns, rows).body if rows else "<p>None: their gradient is zero.</p>"
