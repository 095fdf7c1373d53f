"""The built-in corpus's words: drawn by rank from data/builtin/lexicon.toml, and inflected."""

import re
import tomllib
from bisect import bisect
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from math import sqrt
from random import Random
from typing import Generic, TypeVar

from cst2lib.resources import bundled

Item = TypeVar("Item")


class Weighted(Generic[Item]):
    """Draws with `random()` alone, the one method whose results Python promises never to change."""

    def __init__(self, items: Sequence[Item], weights: Sequence[float]) -> None:
        self.items = items
        self._cumulative = list(accumulate(weights))

    def draw(self, random: Random) -> Item:
        return self.items[bisect(self._cumulative, random.random() * self._cumulative[-1])]


@cache
def _lexicon() -> dict[str, dict[str, str]]:
    return tomllib.loads((bundled("data") / "builtin" / "lexicon.toml").read_text("utf-8"))


@cache
def word_class(name: str) -> Weighted[str]:
    words = _lexicon()["classes"][name].split()
    # The Zipf-Mandelbrot law. Unlike a power, a square root rounds alike on every platform.
    return Weighted(words, [1 / (rank * sqrt(rank)) for rank in range(3, len(words) + 3)])


def draw_word(name: str, random: Random) -> str:
    word = word_class(name).draw(random)
    if "{" in word:
        return re.sub(r"{(\w+)}", lambda part: draw_word(part[1], random), word)
    return word


def _with_ending(word: str, ending: str) -> str:
    if re.search("[^aeiou]y$", word) and ending != "ing":
        return word[:-1] + ("ies" if ending == "s" else "ied")
    if ending == "s":
        return word + ("es" if re.search("(s|x|z|ch|sh|[gt]o)$", word) else "s")
    if re.fullmatch("[^aeiou]*[aeiou][^aeiouwxy]", word):
        return word + word[-1] + ending
    keeps_e = ending == "ing" and word.endswith("ee")
    return (word if keeps_e else word.removesuffix("e")) + ending


@cache
def inflect(word: str, tag: str) -> str:
    if "-" in word:
        prefix, _, last = word.rpartition("-")
        return f"{prefix}-{inflect(last, tag)}"
    if tag in ("NNS", "NNPS", "VBZ"):
        return _lexicon()["plurals"].get(word) or _with_ending(word, "s")
    forms = _lexicon()["verbs"].get(word, _with_ending(word, "ed")).split()
    if tag == "VBG":
        return forms[2] if len(forms) > 2 else _with_ending(word, "ing")
    return {"VBD": forms[0], "VBN": forms[:2][-1]}.get(tag, word)
