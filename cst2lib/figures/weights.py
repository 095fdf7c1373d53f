"""Signed numbers: weights, scores and gradients."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from cst2lib.figures import style
from cst2lib.figures.style import house_style, plain
from cst2lib.runs import Run


def signed_matrix(
    values: ArrayLike,
    rows: Sequence[str] | None = None,
    columns: Sequence[str] | None = None,
    *,
    limit: float | None = None,
) -> go.Figure:
    """A heat map, violet below zero and gold above. The colours are full at ±`limit`."""
    matrix = np.atleast_2d(np.asarray(values, dtype=float))
    limit = limit or float(np.abs(matrix).max(initial=0)) or 1.0
    heatmap = go.Heatmap(
        z=matrix.tolist(),
        x=[plain(name) for name in columns or range(matrix.shape[1])],
        y=[plain(name) for name in rows or range(matrix.shape[0])],
        zmin=-limit,
        zmax=limit,
        colorscale=style.two_sided(style.NEGATIVE, style.POSITIVE),
        colorbar={"thickness": 12, "outlinewidth": 0},
        texttemplate="%{z:.3~g}" if matrix.size <= 64 else None,
        textfont={"color": style.INK},
        hovertemplate="%{y}, %{x}: %{z:.4~g}<extra></extra>",
    )
    axis = {"type": "category", "showgrid": False}
    return house_style(
        go.Figure(heatmap, {"xaxis": axis, "yaxis": axis | {"autorange": "reversed"}})
    )


def transition_matrix(run: Run, upto: int = -1) -> go.Figure:
    """The learned score of each label after each other, on the scale of the run's last snapshot."""
    limit = float(np.abs(np.array(run.end.transitions)).max(initial=0))
    figure = signed_matrix(run.snapshots[upto].transitions, run.labels, run.labels, limit=limit)
    return figure.update_layout(xaxis_title="next label", yaxis_title="label", height=560)


def bars(names: Sequence[str], values: ArrayLike, colour: str | None = None) -> go.Figure:
    """A bar for each name, in one colour, or else coloured by its sign."""
    heights = np.asarray(values, dtype=float).tolist()
    bar = go.Bar(
        x=[plain(name) for name in names],
        y=heights,
        marker_color=colour or [style.NEGATIVE if y < 0 else style.POSITIVE for y in heights],
        hovertemplate="%{x}: %{y:.4~g}<extra></extra>",
    )
    layout = {"xaxis": {"type": "category"}, "yaxis": {"exponentformat": "power"}}
    return house_style(go.Figure(bar, layout), height=280)
