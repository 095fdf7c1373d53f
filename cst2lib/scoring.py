"""Precision, recall and F over spans, as conlleval counts them, and the confusion of tags."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from cst2lib.corpus.schemes import to_spans
from cst2lib.corpus.sentences import Sentence

Labels = Sequence[Sequence[str]]  # a sequence of labels for each sentence
_WORDS_FOR_A_TAG = 15


def _percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0.0


@dataclass(frozen=True)
class Score:
    """Counts of spans. A predicted span is correct if its start, end and kind all are."""

    correct: int
    predicted: int
    gold: int

    @property
    def precision(self) -> float:
        return _percent(self.correct, self.predicted)

    @property
    def recall(self) -> float:
        return _percent(self.correct, self.gold)

    @property
    def f1(self) -> float:
        return _percent(2 * self.correct, self.predicted + self.gold)


def sentence_counts(gold: Labels, predicted: Labels) -> np.ndarray:
    """(sentences, 3): each sentence's correct, predicted and gold spans."""
    counts = []
    for gold_labels, predicted_labels in zip(gold, predicted, strict=True):
        wanted = to_spans(gold_labels)
        found = wanted if predicted_labels == gold_labels else to_spans(predicted_labels)
        counts.append((len(set(wanted).intersection(found)), len(found), len(wanted)))
    return np.array(counts, dtype=np.int64).reshape(-1, 3)


def score_spans(gold: Labels, predicted: Labels) -> Score:
    return Score(*sentence_counts(gold, predicted).sum(axis=0).tolist())


def score_by_kind(gold: Labels, predicted: Labels) -> dict[str, Score]:
    wanted, found = (
        {(number, span) for number, labels in enumerate(side) for span in to_spans(labels)}
        for side in (gold, predicted)
    )
    tallies = [Counter(span.kind for _, span in side) for side in (wanted & found, found, wanted)]
    kinds = sorted(tallies[1] | tallies[2])
    return {kind: Score(*(tally[kind] for tally in tallies)) for kind in kinds}


def _pairs(gold: Labels, predicted: Labels) -> Iterable[tuple[str, str]]:
    return zip(chain.from_iterable(gold), chain.from_iterable(predicted), strict=True)


def accuracy(gold: Labels, predicted: Labels) -> float:
    """The percentage of words whose label is right."""
    return _percent(sum(a == b for a, b in _pairs(gold, predicted)), sum(map(len, gold)))


def tag_words(sentences: Sequence[Sentence], layer: str) -> dict[str, tuple[tuple[str, int], ...]]:
    """Each tag's commonest words."""
    pairs = Counter(chain.from_iterable(zip(s[layer], s.words, strict=True) for s in sentences))
    words = defaultdict(list)
    for (tag, word), count in pairs.most_common():
        words[tag].append((word, count))
    return {tag: tuple(words[tag][:_WORDS_FOR_A_TAG]) for tag in sorted(words)}


@dataclass(frozen=True)
class Confusion:
    """`counts[i][j]` words have the true tag `true[i]` and were given `predicted[j]`."""

    true: tuple[str, ...]
    predicted: tuple[str, ...]
    counts: tuple[tuple[int, ...], ...]

    def __post_init__(self) -> None:
        if [len(row) for row in self.counts] != [len(self.predicted)] * len(self.true):
            raise ValueError("the counts do not match the tags")

    @classmethod
    def of(cls, gold: Labels, predicted: Labels, tags: Sequence[str]) -> "Confusion":
        """`tags` is all that the tagger can say, so the columns stay put as training goes."""
        pairs = Counter(_pairs(gold, predicted))
        true = tuple(sorted({tag for tag, _ in pairs}))
        return cls(true, tuple(tags), tuple(tuple(pairs[a, b] for b in tags) for a in true))

    @property
    def array(self) -> np.ndarray:
        return np.array(self.counts, dtype=np.int64).reshape(len(self.true), len(self.predicted))

    def count(self, true: str, predicted: str) -> int:
        if true not in self.true or predicted not in self.predicted:
            return 0
        return self.counts[self.true.index(true)][self.predicted.index(predicted)]

    def share(self, true: Iterable[str], predicted: str) -> float:
        """The percentage of the words with any of the `true` tags that were given `predicted`."""
        present = [tag for tag in true if tag in self.true]
        total = sum(sum(self.counts[self.true.index(tag)]) for tag in present)
        return _percent(sum(self.count(tag, predicted) for tag in present), total)

    @property
    def tags_in_use(self) -> int:
        """How many tags are given to more than 0.1 % of the words."""
        given = self.array.sum(axis=0)
        return int((given > given.sum() / 1000).sum())
