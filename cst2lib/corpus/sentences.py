"""Labelled sentences, and a corpus of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace


@dataclass(frozen=True, slots=True)
class Sentence:
    """Words, with one label a word in each layer: "pos", "chunk", "ner" or "srl".

    Layers of spans are always in IOB2, whatever scheme the file used.
    """

    words: tuple[str, ...]
    layers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, layer: str) -> tuple[str, ...]:
        return self.layers[layer]


@dataclass(frozen=True)
class Corpus:
    name: str
    train: tuple[Sentence, ...] = field(repr=False)
    test: tuple[Sentence, ...] = field(repr=False)
    synthetic: bool = False
    notes: tuple[str, ...] = ()  # what the user should be told: a fallback, a held-out split
    dev: tuple[Sentence, ...] = field(default=(), repr=False)  # an official development set

    def development(self) -> "Corpus":
        """The split to tune on: it tests on `dev`, or else on the last tenth of `train`."""
        cut = len(self.train) - (0 if self.dev else max(1, len(self.train) // 10))
        train, test = self.train[:cut], self.dev or self.train[cut:]
        return replace(self, name=f"{self.name} (development)", train=train, test=test, dev=())

    def subset(self, train: int, test: int | None = None) -> "Corpus":
        """The first `train` training sentences and the first `test` test sentences."""
        return replace(self, train=self.train[:train], test=self.test[:test], dev=self.dev[:test])
