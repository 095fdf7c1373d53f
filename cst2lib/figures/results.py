"""Tables, and the parts of a stored `Result`."""

import re
from collections.abc import Iterable, Sequence
from itertools import cycle

import plotly.graph_objects as go

from cst2lib.experiments.results import Cell, Claim, Plot, Result, Table
from cst2lib.figures import style
from cst2lib.figures.style import Html, house_style, plain

_ROLES = {
    "ours": (style.OURS, "solid"),
    "control": (style.CONTROL, "dash"),
    "paper": (style.PAPER, "dot"),
}
_VERDICTS = {
    "holds": ("✓", "holds"),
    "partly holds": ("◐", "partly"),
    "does not hold": ("✗", "not"),
    "not shown": ("?", "not"),
}
_NUMBER = re.compile(r"[-+−–\d.,±%e ]*")


def table(columns: Sequence[str], rows: Iterable[Sequence[Cell]], title: str = "") -> Html:
    """Any rows as a table. Floats get two decimals; pass text for another format."""
    return table_view(Table(title, tuple(columns), tuple(map(tuple, rows))))


def table_view(table: Table) -> Html:
    """Columns of numbers are set to the right, and those headed "Paper" take the paper's colour."""
    rows = table.text_rows()
    looks = [
        "number" * all(_NUMBER.fullmatch(row[column]) for row in rows)
        + " paper" * name.startswith(("Paper", "The paper"))
        for column, name in enumerate(table.columns)
    ]

    def line(kind: str, cells: Sequence[str]) -> str:
        pairs = zip(looks, cells, strict=True)
        return "".join(f'<{kind} class="{look}">{plain(text)}</{kind}>' for look, text in pairs)

    caption = f"<caption>{plain(table.title)}</caption>" if table.title else ""
    body = "".join(f"<tr>{line('td', row)}</tr>" for row in rows)
    head = f"<thead><tr>{line('th', table.columns)}</tr></thead>"
    return Html(f'<div class="listing"><table>{caption}{head}<tbody>{body}</tbody></table></div>')


def plot_figure(plot: Plot) -> go.Figure:
    """Each line's mean over seeds, with bars of one standard deviation."""
    figure, spare, seen = go.Figure(), cycle(style.SERIES[1:]), set()
    for line, symbol in zip(plot.lines, cycle(style.MARKERS)):
        colour, dash = _ROLES.get(line.role, ("", "solid"))
        if line.role == "other" or (line.role == "ours" and "ours" in seen):
            colour = next(spare)
        seen.add(line.role)
        figure.add_scatter(
            x=line.x,
            y=[point.mean for point in line.y],
            error_y={"array": [point.spread for point in line.y], "thickness": 1, "width": 0},
            name=plain(line.name),
            mode="lines+markers",
            line={"color": colour, "dash": dash, "width": 3},
            marker={"symbol": symbol, "size": 8},
        )
    figure.update_layout(
        xaxis_title=plain(plot.x_title), yaxis_title=plain(plot.y_title), showlegend=True
    )
    return house_style(figure, plot.title, height=400)


def claims_view(claims: Iterable[Claim]) -> Html:
    lines = []
    for claim in claims:
        mark, look = _VERDICTS[claim.verdict]
        lines.append(
            f'<div class="claim"><span class="verdict {look}">{mark} {claim.verdict}</span><div>'
            f'<b>{plain(claim.text)}</b><div class="note">{plain(claim.evidence)}</div></div></div>'
        )
    return Html("".join(lines))


def result_view(result: Result) -> Html:
    """A result's verdicts, tables and method. Draw each of its plots with `plot_figure`."""
    method = "".join(f'<p class="note">{plain(text)}</p>' for text in result.paragraphs) + (
        '<p class="note">Stored result, made by '
        f"<code>cst2 reproduce {plain(result.name)}</code> on {plain(result.hardware)}.</p>"
    )
    tables = "".join(table_view(table).body for table in result.tables)
    return Html(claims_view(result.claims).body + tables + method)
