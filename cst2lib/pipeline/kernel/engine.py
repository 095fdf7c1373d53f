"""Stages with their weights, and the three things the kernel does with them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise, repeat

import numpy as np

from cst2lib.corpus import Sentence, convert
from cst2lib.corpus.text import treebank_spelling
from cst2lib.errors import Cst2Error
from cst2lib.pipeline.kernel import sentences as kernel
from cst2lib.pipeline.kernel.layout import Rules, Text, Wiring, lay_out, prediction_rules, wire
from cst2lib.pipeline.kernel.weights import Weights
from cst2lib.pipeline.settings import Settings
from cst2lib.pipeline.stages import Stage


@dataclass(frozen=True, eq=False)
class Engine:
    settings: Settings
    stages: tuple[Stage, ...]
    labels: Mapping[str, tuple[str, ...]]  # of each stage's nodes, in the order of the stages
    weights: tuple[Weights, ...]
    treebank: bool  # the training text writes " as `` and ( as -LRB-, so typed text must too

    @cached_property
    def wiring(self) -> Wiring:
        return wire(self.stages, self.labels)

    def spelled(self, sentence: Sentence) -> Sequence[str]:
        return treebank_spelling(sentence.words) if self.treebank else sentence.words

    def targets(self, sentence: Sentence, stage: str) -> Sequence[str]:
        """The sentence's labels, as the stage's nodes name them."""
        labels = sentence.layers.get(stage, ())
        if len(labels) != len(sentence):
            raise Cst2Error(f"These settings need a {stage!r} label on every word.")
        return convert(labels, "IOBES") if self._marks_ends(stage) else labels

    def lay_out(self, sentences: Sequence[Sentence], targets: Iterable[str] = ()) -> Text:
        """Only the layers in `targets` are read, but for CGP, which is handed its tags."""
        text, names = lay_out(list(map(self.spelled, sentences)), self.stages), list(self.labels)
        for name in {*targets, *(names[:-1] if self.settings.tags == "gold" else ())}:
            numbers = {label: number for number, label in enumerate(self.labels[name])}
            labels = chain.from_iterable(self.targets(sentence, name) for sentence in sentences)
            found = map(numbers.get, labels, repeat(-1))
            text.gold[names.index(name)] = np.fromiter(found, np.int32, len(text.types))
        return text

    def learn(
        self,
        text: Text,
        order: np.ndarray,
        rules: Rules,
        usage: np.ndarray = kernel.NO_USAGE,
        pace: np.ndarray | None = None,
    ) -> float:
        """Train on the sentences in `order`, and return the top stage's summed loss."""
        pace = np.ones(len(order)) if pace is None else pace
        return kernel.learn(self.weights, self.wiring, text, order, pace, usage, rules)

    def label(self, sentences: Sequence[Sentence], text: Text) -> list[Sentence]:
        rules = prediction_rules(self.settings, len(self.stages) - 1, len(self.stages))
        predicted = kernel.predict(self.weights, self.wiring, text, rules)
        bounds, columns = list(pairwise(text.starts.tolist())), []
        for (name, labels), numbers in zip(self.labels.items(), predicted, strict=True):
            flat = tuple(np.array(labels, object)[numbers].tolist())
            column = [flat[start:end] for start, end in bounds]
            columns.append(list(map(convert, column)) if self._marks_ends(name) else column)
        return [
            Sentence(sentence.words, dict(zip(self.labels, layers, strict=True)))
            for sentence, *layers in zip(sentences, *columns, strict=True)
        ]

    def copy(self) -> "Engine":
        return replace(self, weights=tuple(weights.copy() for weights in self.weights))

    def _marks_ends(self, stage: str) -> bool:
        return self.settings.scheme == "IOBES" and stage == self.stages[-1].name
