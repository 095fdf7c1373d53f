"""A small computation, drawn with its values going forward and its gradients coming back."""

from collections.abc import Collection, Mapping

from cst2lib.figures import style
from cst2lib.figures.style import Html, plain, tint

Link = tuple[str, str]  # from, to

_ACROSS, _DOWN = 165, 88  # pixels from one column or row to the next
_WIDE, _HIGH = 84, 64  # a box


def flow_view(
    boxes: Mapping[str, tuple[float, float, float]],
    links: Mapping[Link, float],
    held: Collection[Link] = (),
) -> Html:
    """`boxes` gives each quantity's column, row and value, in the order of the forward pass.

    `links` gives each arrow's own derivative. The last box is the loss, and its gradient is
    carried back by the chain rule along every link that is not `held` constant.
    """
    *earlier, loss = boxes
    gradients = {loss: 1.0}
    for name in reversed(earlier):
        leaving = [link for link in links if link[0] == name and link not in held]
        gradients[name] = sum(links[link] * gradients[link[1]] for link in leaving)
    corners = {name: (_ACROSS * x + 2, _DOWN * y + 2) for name, (x, y, _) in boxes.items()}
    shapes = [_arrow(corners[a], corners[b], by, (a, b) in held) for (a, b), by in links.items()]
    shapes += [_box(name, *corners[name], box[2], gradients[name]) for name, box in boxes.items()]
    width = max(x for x, _ in corners.values()) + _WIDE + 2
    height = max(y for _, y in corners.values()) + _HIGH + 2
    return Html(
        f'<svg viewBox="0 0 {width} {height}" style="width:100%;max-width:{width}px" '
        f'fill="currentColor" font-size="15" text-anchor="middle">{"".join(shapes)}</svg>'
        '<div class="note">A box shows a value, and under it the gradient of the loss. An arrow '
        f"shows its link’s factor.{' Dashed links are held constant.' * bool(held)}</div>"
    )


def _number(value: float) -> str:
    return f"{value + 0.0:.3g}".replace("-", "−")


def _box(name: str, x: float, y: float, value: float, gradient: float) -> str:
    colour = style.NEGATIVE if gradient < 0 else style.POSITIVE
    shade = tint(colour, 0.6 * min(abs(gradient), 1) ** 0.5)
    return (
        f'<g transform="translate({x} {y})">'
        f'<rect y="42" width="{_WIDE}" height="{_HIGH - 42}" fill="{shade}"/>'
        f'<rect width="{_WIDE}" height="{_HIGH}" rx="4" fill="none" stroke="{style.INK}"/>'
        f'<text x="{_WIDE / 2}" y="18" font-weight="700">{plain(name)}</text>'
        f'<text x="{_WIDE / 2}" y="36">{_number(value)}</text>'
        f'<text x="{_WIDE / 2}" y="58">{_number(gradient)}</text></g>'
    )


def _arrow(start: tuple[float, float], end: tuple[float, float], factor: float, held: bool) -> str:
    x1, y1, x2, y2 = start[0] + _WIDE, start[1] + _HIGH / 2, end[0], end[1] + _HIGH / 2
    lean = max(-20, min(20, (y2 - y1) / 4))  # so that arrows meet a box at different heights
    y1, y2 = y1 + lean, y2 - lean
    colour, dashes = (style.CONTROL, "5 5") if held else (style.OURS, "none")
    anchor = "middle" if y1 == y2 else "start" if y1 < y2 else "end"  # clear of a sloping line
    return (
        f'<path d="M{x1} {y1}L{x2 - 8} {y2}" stroke="{colour}" stroke-width="2" '
        f'stroke-dasharray="{dashes}"/><path d="M{x2} {y2}l-9 -5v10z" fill="{colour}"/>'
        f'<text x="{(x1 + x2) / 2 - 3}" y="{(y1 + y2) / 2 - 8}" text-anchor="{anchor}" '
        f'font-size="13">× {_number(factor)}</text>'
    )
