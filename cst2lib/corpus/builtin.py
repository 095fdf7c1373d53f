"""Generates the built-in corpus from data/builtin/grammar.txt, which explains the notation."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from random import Random
from typing import NamedTuple

from cst2lib.corpus.lexicon import Weighted, draw_word, inflect
from cst2lib.corpus.schemes import Span, to_labels
from cst2lib.corpus.sentences import Corpus, Sentence
from cst2lib.resources import bundled

TRAIN_SENTENCES, TEST_SENTENCES = 2500, 500
LONGEST = 45  # words
_OPENER_OF = {"]": "[", "}": "{", ")": "(", ">": "<"}


class Generated(NamedTuple):
    sentence: Sentence  # with the layers pos, chunk and ner
    constituents: list[Span]  # each after those inside it
    frames: list[list[Span]]  # the roles of each verb

    def propositions(self) -> list[Sentence]:
        """A sentence for each verb, with the layers pos, parse and srl."""
        words, bits = self.sentence.words, ["*"] * len(self.sentence)
        for start, end, kind in self.constituents:
            bits[start] = f"({kind}{bits[start]}"
            bits[end - 1] += ")"
        layers = {"pos": self.sentence["pos"], "parse": tuple(bits)}
        roles = sorted((to_labels(frame, len(words)) for frame in self.frames), key=_verb_position)
        return [Sentence(words, {**layers, "srl": labels}) for labels in roles]


def _verb_position(labels: tuple[str, ...]) -> int:
    return labels.index("B-V")


@cache
def _grammar() -> dict[str, list[str]]:
    rules: dict[str, list[str]] = {}
    for line in (bundled("data") / "builtin" / "grammar.txt").read_text("utf-8").splitlines():
        if line[:1].isalpha():
            alternatives = rules[line] = []
        elif line.startswith(" "):
            alternatives.append(line)
    return rules


@cache
def _rule(symbol: str) -> Weighted[list[str]]:
    """The alternatives for `symbol`, with its arguments filled in and their symbols reversed."""
    call = symbol.split(":")
    lines = _grammar().get(":".join(call[:2])) or _grammar()[call[0]]
    rows = [re.sub(r"%(\d)", lambda slot: call[int(slot[1])], line).split() for line in lines]
    return Weighted([row[:0:-1] for row in rows], [float(row[0]) for row in rows])


def _expand(random: Random) -> Generated | None:
    """One derivation, left to right, or None if it grows too long."""
    words: list[str] = []
    tags: list[str] = []
    opened: dict[str, list[tuple[int, str]]] = {bracket: [] for bracket in "[{(<"}
    spans: dict[str, list[Span]] = {bracket: [] for bracket in "[{("}
    clauses: list[list[Span]] = []
    frames = []
    pending = ["sentence"]
    while pending:
        symbol = pending.pop()
        if symbol in _OPENER_OF:
            bracket = _OPENER_OF[symbol]
            start, kind = opened[bracket].pop()
            if kind in ("clause", "shared"):
                frames.append(clauses.pop())
            else:
                (clauses[-1] if bracket == "<" else spans[bracket]).append(
                    Span(start, len(words), kind)
                )
        elif symbol[0] in opened:
            opened[symbol[0]].append((len(words), symbol[1:]))
            if symbol == "<clause":
                clauses.append([])
            elif symbol == "<shared":
                clauses.append([role for role in clauses[-1] if role.kind == "ARG0"])
        elif "/" in symbol:
            word, tag = symbol.split("/")
            if len(words) == LONGEST or (tag in ",." and tags[-1] == ","):
                return None
            words.append(inflect(draw_word(word[1:], random), tag) if word[0] == "*" else word)
            tags.append(tag)
        else:
            pending += _rule(symbol).draw(random)
    layers = {
        "pos": tuple(tags),
        "chunk": to_labels(spans["["], len(words)),
        "ner": to_labels(spans["{"], len(words)),
    }
    return Generated(Sentence(_spelled(words), layers), spans["("], frames)


def _spelled(words: list[str]) -> tuple[str, ...]:
    text = re.sub(r"\ba (?=[aeioAEIO]|u(?!ni|s|t))", "an ", " ".join(words))
    return tuple(re.sub(r"\w", lambda first: first[0].upper(), text, count=1).split())


def generate(seed: int) -> Iterator[Generated]:
    """Sentences without end. A seed gives the same ones on every platform."""
    random = Random(seed)
    while True:
        if generated := _expand(random):
            yield generated


@cache
def _splits() -> tuple[list[Generated], list[Generated]]:
    stream = generate(seed=2014)
    return list(islice(stream, TRAIN_SENTENCES)), list(islice(stream, TEST_SENTENCES))


_NOTE = "The built-in corpus is synthetic: its sentences come from a small grammar."


def builtin_corpus() -> Corpus:
    train, test = (tuple(item.sentence for item in split) for split in _splits())
    return Corpus("builtin", train, test, synthetic=True, notes=(_NOTE,))


def builtin_roles() -> Corpus:
    train, test = (
        tuple(sentence for item in split for sentence in item.propositions()) for split in _splits()
    )
    return Corpus("builtin-roles", train, test, synthetic=True, notes=(_NOTE,))
