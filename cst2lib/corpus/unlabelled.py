"""Text without labels, and lists of names, for the networks' semi-supervised experiments."""

import re
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources.abc import Traversable
from itertools import islice

from cst2lib.corpus.builtin import generate
from cst2lib.corpus.downloads import locate
from cst2lib.corpus.lexicon import word_class
from cst2lib.corpus.text import tokenize
from cst2lib.errors import Cst2Error

REAL_TEXT = ("wikitext-2", "brown", "movie_reviews")
GENERATED_SENTENCES = 20_000
_PLACE_LISTS = ("countries", "isocountries", "usstates", "uscities", "caprovinces", "mexstates")


def _lines(folder: Traversable, pattern: str, encoding: str = "latin-1") -> Iterator[str]:
    for file in sorted(folder.iterdir(), key=lambda file: file.name):
        if re.fullmatch(pattern, file.name):
            yield from filter(None, map(str.strip, file.read_text(encoding).split("\n")))


def _wikitext(folder: Traversable) -> Iterator[list[str]]:
    for paragraph in _lines(folder, r"(train|valid|test)\.txt", "utf-8"):
        if not paragraph.startswith("="):  # a heading
            joined = re.sub(r" @(.)@ ", r"\1", paragraph).replace("n 't ", " n't ")
            for sentence in re.split(r'(?<= [.?!]) (?!")|(?<= [.?!] ") ', joined):
                yield sentence.split()


def _brown(folder: Traversable) -> Iterator[list[str]]:
    for line in _lines(folder, r"c[a-r]\d\d"):
        yield tokenize(re.sub(r"/[^/\s]+(?!\S)", "", line))


def _movie_reviews(folder: Traversable) -> Iterator[list[str]]:
    for verdict in ("neg", "pos"):
        yield from map(tokenize, _lines(folder / verdict, r"cv.*\.txt"))


def unlabelled_text(
    names: Sequence[str] = REAL_TEXT, *, download: bool = True
) -> Iterator[tuple[str, ...]]:
    """Tokenised sentences, one corpus after another, read as they are asked for.

    "builtin" is new sentences from the built-in corpus's grammar, which need no download.
    """
    readers = dict(zip(REAL_TEXT, (_wikitext, _brown, _movie_reviews), strict=True))
    for name in [names] if isinstance(names, str) else names:
        if name == "builtin":
            generated = islice(generate(seed=2011), GENERATED_SENTENCES)
            yield from (item.sentence.words for item in generated)
        elif name in readers:
            for words in readers[name](locate(name, download)):
                yield tuple(map(sys.intern, words))
        else:
            raise Cst2Error(f"There is no text {name!r}. Try: builtin, {', '.join(REAL_TEXT)}.")


@cache
def gazetteers(
    *, synthetic: bool = False, download: bool = True
) -> dict[str, frozenset[tuple[str, ...]]]:
    """Known names, each a tuple of words, under "LOC", "PER" (first names) and "MISC".

    With `synthetic` they are the built-in corpus's listed names; its made-up ones are left out.
    """
    if synthetic:
        classes = {"LOC": ("country", "town"), "PER": ("first_name",), "MISC": ("nationality",)}
        entries = {
            kind: [word for name in names for word in word_class(name).items if "{" not in word]
            for kind, names in classes.items()
        }
    else:
        places, people = locate("gazetteers", download), locate("names", download)
        entries = {
            "LOC": list(_lines(places, rf"({'|'.join(_PLACE_LISTS)})\.txt")),
            "PER": list(_lines(people, r"(fe)?male\.txt")),
            "MISC": list(_lines(places, r"nationalities\.txt")),
        }
    return {kind: frozenset(tuple(n.split()) for n in names) for kind, names in entries.items()}
