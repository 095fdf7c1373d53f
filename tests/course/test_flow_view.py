import re

from cst2lib import figures

# L = a·b + a, with b = 3a, at a = 2.
BOXES = {"<a>": (0, 0, 2), "b": (1, 1, 6), "L": (2, 0, 14)}
LINKS = {("<a>", "b"): 3, ("<a>", "L"): 7, ("b", "L"): 2}


def gradients(view):
    return re.findall(r'y="58">([^<]*)', view)


def test_gradients_multiply_along_paths_and_add_across_them():
    assert gradients(figures.flow_view(BOXES, LINKS)) == ["13", "2", "1"]


def test_a_held_link_carries_nothing_back():
    view = figures.flow_view(BOXES, LINKS, held=[("b", "L")])
    assert gradients(view) == ["7", "0", "1"]
    assert "held constant" in view


def test_a_name_stays_text():
    assert "&lt;a&gt;" in figures.flow_view(BOXES, LINKS)
