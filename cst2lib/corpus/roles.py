"""Semantic roles in CoNLL-2005's notation: a column of brackets, (A0* ... *), for each verb."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources.abc import Traversable

from cst2lib.corpus.schemes import Span, to_labels
from cst2lib.corpus.sentences import Sentence

ROLE_CELL = re.compile(r"(?:\(([^()*\s]+))?\*(?:[^()*\s]*(\)))?")


class UnbalancedBrackets(ValueError):
    def __init__(self, position: int) -> None:
        self.position = position


def role_labels(cells: Sequence[str]) -> tuple[str, ...]:
    """A column of brackets as IOB2 labels."""
    spans, start, kind = [], 0, None
    for position, cell in enumerate(cells):
        if cell == "*":
            continue
        match = ROLE_CELL.fullmatch(cell)
        if not match or bool(match[1]) == bool(kind):
            raise UnbalancedBrackets(position)
        if match[1]:
            start, kind = position, match[1]
        if match[2] and kind:
            spans.append(Span(start, position + 1, kind))
            kind = None
    if kind:
        raise UnbalancedBrackets(start)
    return tuple(map(sys.intern, to_labels(spans, len(cells))))


def propbank_propositions(
    folder: Traversable, sentences: Mapping[str, Sentence]
) -> Iterator[Sentence]:
    """Join PropBank's files, which hold no words, to UD's sentences by their `sent_id`."""

    @cache
    def document(name: str) -> list[str]:
        genre, _, stem = name.partition("-")
        file = folder.joinpath("data", "google", "ewt", genre, "00", f"{stem}.xml.gold_skel")
        return file.read_text("utf-8").split("\n\n") if file.is_file() else []

    for identifier, sentence in sentences.items():
        name, _, number = identifier.rpartition("-")
        block = "".join(document(name)[int(number) - 1 : int(number)])
        rows = [line.split() for line in block.strip().split("\n") if line]
        if len(rows) != len(sentence):
            continue
        _, _, _, _, tags, parse, _, _, *predicates = zip(*rows, strict=True)
        layers = {"pos": tuple(map(sys.intern, tags)), "parse": tuple(map(sys.intern, parse))}
        for labels in map(role_labels, predicates):
            if "B-V" in labels and tags[labels.index("B-V")].startswith("VB"):
                yield Sentence(sentence.words, {**layers, "srl": labels})
