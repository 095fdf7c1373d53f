"""A whole pipeline on one sentence, in slow float64 with named features.

It joins the steps of `equations` and `variants` to the templates, for any number of stages. The
kernel is tested against it, and it is tested against finite differences and autograd.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from cst2lib import paths
from cst2lib.corpus import Sentence
from cst2lib.pipeline import equations, variants
from cst2lib.pipeline.settings import Settings
from cst2lib.pipeline.stages import Stage
from cst2lib.pipeline.templates import AFTER, BEFORE, Feature, atoms, soft_atom, transition, view

Rows = dict[Feature, np.ndarray]  # a stage's weights, or their gradient: (classes,) for a feature


class Source(NamedTuple):
    """The earlier stage's node whose activation a feature holds."""

    stage: str
    position: int
    tag: int


class Active(NamedTuple):
    feature: Feature
    value: float
    source: Source | None = None  # None if no gradient goes back through this feature
    scale: float = 1.0  # dropout's factor, which `value` includes


@dataclass
class Word:
    """One word at one stage. Every array is (classes,)."""

    active: list[Active]
    scores: np.ndarray
    out: np.ndarray
    best: int
    d_seen: np.ndarray  # the gradient that has come back from later stages
    d_scores: np.ndarray  # δ


Pass = dict[str, list[Word]]  # for each stage


def _no_dropout(stage: str, position: int, template: str) -> float:
    return 1.0


@dataclass
class Reference:
    """`weight(stage, feature)` gives a feature's first weights; `rows` holds those met since."""

    stages: Sequence[Stage]
    labels: Mapping[str, Sequence[str]]
    settings: Settings
    weight: Callable[[str, Feature], np.ndarray]
    usage: dict[str, np.ndarray] = field(default_factory=dict)  # U, for stages under a budget
    dropout: Callable[[str, int, str], float] = _no_dropout
    rows: dict[str, Rows] = field(default_factory=lambda: defaultdict(dict))

    def row(self, stage: str, feature: Feature) -> np.ndarray:
        """The weights themselves: a change to them changes the pipeline."""
        if feature not in self.rows[stage]:
            self.rows[stage][feature] = np.array(self.weight(stage, feature), float)
        return self.rows[stage][feature]

    def forward(self, sentence: Sentence, held: Pass | None = None) -> Pass:
        """Run every stage from left to right.

        With `held`, an earlier pass, whatever the gradient treats as a constant is read from
        there: the winning labels and, if the gradient is truncated, the neighbours' activations.
        """
        done: Pass = {}
        for stage in self.stages:
            done[stage.name] = []
            for position in range(len(sentence)):
                done[stage.name].append(self._word(stage, sentence, position, done, held or done))
        if self.settings.decoder == "viterbi":
            path = paths.best_path(*self._lattice(done))
            for word, best in zip(done[self._last], path, strict=True):
                word.best = best
        return done

    def loss(self, sentence: Sentence, held: Pass | None = None, only: int | None = None) -> float:
        """The last stage's loss plus any of the earlier ones'; or the last's at `only` one word."""
        done, loss = self.forward(sentence, held), 0.0
        positions = range(len(sentence)) if only is None else [only]
        if self.settings.decoder == "viterbi":
            loss += paths.path_loss(*self._lattice(done), self._gold(sentence, self._last))
        else:
            loss += sum(self._own_loss(sentence, self._last, i, done) for i in positions)
        for stage in self._lower if only is None else ():
            for i, word in enumerate(done[stage]):
                if weight := self.settings.subtask_weight:
                    loss += weight * self._own_loss(sentence, stage, i, done)
                if self._over_budget(stage):
                    loss += variants.budget_loss(word.out, self.usage[stage], self.settings.price)
        return loss

    def gradient(self, sentence: Sentence, only: int | None = None) -> tuple[dict[str, Rows], Pass]:
        """The gradient of `loss`, and the pass with δ filled in. No weight moves."""
        done = self.forward(sentence)
        gradient: dict[str, Rows] = {self._last: {}}
        if self.settings.decoder == "viterbi":
            gradient[self._last] = self._path_backward(sentence, done)
        else:
            for i in range(len(sentence)) if only is None else [only]:
                self._word_backward(sentence, i, done, gradient[self._last])
        return gradient | self._lower_backward(sentence, done, own_terms=only is None), done

    def update(self, sentence: Sentence) -> None:
        """Algorithm 1 on one sentence: the last stage moves at each word, the others at its end."""
        done, last = self.forward(sentence), self.stages[-1]
        if self.settings.decoder == "viterbi":
            self._descend(last.name, self._path_backward(sentence, done))
        else:
            for i in range(len(sentence)):
                done[last.name][i] = self._word(last, sentence, i, done, done)
                self._descend(last.name, self._word_backward(sentence, i, done, {}))
        for stage, rows in self._lower_backward(sentence, done).items():
            self._descend(stage, rows)
            for word in done[stage] if stage in self.usage else ():
                self.usage[stage] = variants.update_usage(self.usage[stage], word.out)

    # Forward

    def _word(self, stage: Stage, sentence: Sentence, i: int, done: Pass, held: Pass) -> Word:
        zeros = np.zeros(len(self.labels[stage.name]))
        if self.settings.tags == "gold" and stage.name != self._last:
            y = self._target(sentence, stage.name, i)
            return Word([], y, y, equations.winner(y), zeros, zeros.copy())
        active = [
            feature
            for template in stage.templates
            for feature in self._features(template, stage.name, sentence.words, i, done, held)
        ]
        scores = sum((a.value * self.row(stage.name, a.feature) for a in active), zeros)
        out = (variants.softmax if self.settings.nodes == "softmax" else equations.sigmoid)(scores)
        return Word(active, scores, out, equations.winner(scores), zeros.copy(), zeros.copy())

    def _features(
        self, template: str, stage: str, words: Sequence[str], i: int, done: Pass, held: Pass
    ) -> Iterator[Active]:
        values: list[str] = []
        for atom in atoms(template):
            j = i + atom.offset
            if atom.reads_word:
                if (value := view(atom.name, words, j)) is None:
                    return
                values.append(value)
            elif 0 <= j < len(words):
                values.append(self.labels[atom.name][held[atom.name][j].best])
            else:
                values.append(BEFORE if j < 0 else AFTER)
        scale, place = self.dropout(stage, i, template), soft_atom(template, stage)
        if place is None or not 0 <= (j := i + atoms(template)[place].offset) < len(words):
            yield Active(Feature(template, tuple(values)), scale)
            return
        earlier, mode = atoms(template)[place].name, self.settings.tags
        flows = self.settings.gradient == "window" or j == i
        seen = variants.pass_tags((done if flows else held)[earlier][j].out, mode)
        for tag in (
            range(len(seen)) if mode == "straight-through" else np.flatnonzero(seen).tolist()
        ):
            values[place] = self.labels[earlier][tag]
            source = Source(earlier, j, tag) if flows else None
            yield Active(Feature(template, tuple(values)), scale * seen[tag], source, scale)

    def _own_loss(self, sentence: Sentence, stage: str, i: int, done: Pass) -> float:
        out, y = done[stage][i].out, self._target(sentence, stage, i)
        if self.settings.loss == "square":
            return equations.square_loss(out, y)
        if self.settings.nodes == "softmax":
            return variants.cross_entropy(out, y)
        return variants.binary_cross_entropy(out, y)

    # Backward

    def _through_nodes(self, d_out: np.ndarray, out: np.ndarray) -> np.ndarray:
        if self.settings.nodes == "softmax":
            return variants.softmax_backward(d_out, out)
        return equations.sigmoid_backward(d_out, out)

    def _own_delta(self, out: np.ndarray, y: np.ndarray) -> np.ndarray:
        if self.settings.loss == "square":
            return self._through_nodes(equations.square_loss_backward(out, y), out)
        return variants.cross_entropy_delta(out, y)

    def _spread(self, stage: str, word: Word, done: Pass, gradient: Rows) -> Rows:
        """From a word's δ to its features' weights (Eq. 4) and to the tags it read (Eq. 7)."""
        for feature, value, source, scale in word.active:
            gradient[feature] = gradient.get(feature, 0) + value * word.d_scores
            if source:
                arriving = equations.tag_gradient(self.row(stage, feature), word.d_scores)
                done[source.stage][source.position].d_seen[source.tag] += scale * arriving
        return gradient

    def _word_backward(self, sentence: Sentence, i: int, done: Pass, gradient: Rows) -> Rows:
        word = done[self._last][i]
        word.d_scores = self._own_delta(word.out, self._target(sentence, self._last, i))
        return self._spread(self._last, word, done, gradient)

    def _path_backward(self, sentence: Sentence, done: Pass) -> Rows:
        gold = self._gold(sentence, self._last)
        d_scores, d_transitions = paths.path_loss_backward(*self._lattice(done), gold)
        gradient = dict(zip(self._transitions, d_transitions, strict=True))
        for word, delta in zip(done[self._last], d_scores, strict=True):
            word.d_scores = delta
            self._spread(self._last, word, done, gradient)
        return gradient

    def _lower_backward(
        self, sentence: Sentence, done: Pass, own_terms: bool = True
    ) -> dict[str, Rows]:
        """Eqs. 5 and 6, from the last stage but one down to the first."""
        gradient: dict[str, Rows] = {stage: {} for stage in self._lower}
        for stage in reversed(self._lower):
            for i, word in enumerate(done[stage]):
                d_out = variants.pass_tags_backward(word.d_seen, word.out, self.settings.tags)
                if own_terms and self._over_budget(stage):
                    price = self.settings.price
                    d_out = d_out + variants.budget_loss_backward(
                        word.out, self.usage[stage], price
                    )
                word.d_scores = self._through_nodes(d_out, word.out)
                if own_terms and (weight := self.settings.subtask_weight):
                    y = self._target(sentence, stage, i)
                    word.d_scores += weight * self._own_delta(word.out, y)
                self._spread(stage, word, done, gradient[stage])
        return gradient

    def _descend(self, stage: str, gradient: Rows) -> None:
        rate = self.settings.chunker_rate if stage == self._last else self.settings.tagger_rate
        for feature, d_row in gradient.items():
            self.row(stage, feature)[:] -= rate * d_row

    # Names and targets

    @property
    def _last(self) -> str:
        return self.stages[-1].name

    @property
    def _lower(self) -> list[str]:
        return [stage.name for stage in self.stages[:-1]]

    @property
    def _transitions(self) -> list[Feature]:
        return [transition(self._last, label) for label in (*self.labels[self._last], BEFORE)]

    def _lattice(self, done: Pass) -> tuple[np.ndarray, np.ndarray]:
        transitions = [self.row(self._last, feature) for feature in self._transitions]
        return np.array([word.scores for word in done[self._last]]), np.array(transitions)

    def _gold(self, sentence: Sentence, stage: str) -> list[int]:
        return [self.labels[stage].index(label) for label in sentence[stage]]

    def _target(self, sentence: Sentence, stage: str, i: int) -> np.ndarray:
        return np.array([label == sentence[stage][i] for label in self.labels[stage]], float)

    def _over_budget(self, stage: str) -> bool:
        usage = self.usage.get(stage)
        return usage is not None and 0 < self.settings.budget < variants.effective_tags(usage)
