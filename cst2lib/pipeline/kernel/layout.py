"""Stages, sentences and settings as the plain arrays that the kernel reads."""

from collections.abc import Mapping, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from cst2lib.pipeline.kernel.jit import padded
from cst2lib.pipeline.kernel.keys import feature_key, hash_texts, place_factors, view_hashes
from cst2lib.pipeline.settings import Settings
from cst2lib.pipeline.stages import Stage
from cst2lib.pipeline.templates import AFTER, BEFORE, atoms, reads_words, soft_atom, transition

SOFT, WINNER, STRAIGHT_THROUGH, HARD, GOLD = range(5)
_TAG_MODES = ("soft", "winner", "straight-through", "hard", "gold")
NEGLIGIBLE = 1e-4  # an update is skipped if it would move no weight by more than this

_ATOM = np.dtype([("factor", "u8"), ("column", "i8"), ("stage", "i8"), ("offset", "i8")])
_TEMPLATE = np.dtype(
    [("key", "u8"), ("first_atom", "i8"), ("end_atom", "i8"), ("soft", "i8"), ("words", "i8")]
)
_ACTIVE = np.dtype(
    [("key", "u8"), ("row", "i8"), ("value", "f4"), ("scale", "f4")]
    + [("stage", "i4"), ("position", "i4"), ("tag", "i8")]  # where its gradient goes, if stage >= 0
)


class Wiring(NamedTuple):
    """Every stage's templates. S stages; K is the largest number of labels."""

    templates: np.ndarray  # _TEMPLATE; `soft` is the soft atom's index in `atoms`, or -1
    atoms: np.ndarray  # _ATOM; it reads a `column` of the views or a `stage`; the other is -1
    first_template: np.ndarray  # (S + 1,)
    classes: np.ndarray  # (S,)
    most_active: np.ndarray  # (S,): the most features that one word can have
    label_hashes: np.ndarray  # (S, 2 + K): BEFORE, AFTER, then each label
    transition_keys: np.ndarray  # of the last stage: from each label, then from BEFORE


class Text(NamedTuple):
    """Sentences, end to end. Affixes and shapes are worked out once for each word type."""

    views: np.ndarray  # (2 + types, views) hashes
    types: np.ndarray  # (words,) rows of `views`
    starts: np.ndarray  # (sentences + 1,)
    gold: np.ndarray  # (S, words) label numbers; -1 if not known

    @property
    def size(self) -> int:
        """The number of sentences."""
        return len(self.starts) - 1


class Rules(NamedTuple):
    """What one call of the kernel does."""

    top: int  # the stage whose loss is minimised; later ones do not run
    tags: int
    softmax: bool
    viterbi: bool
    learn: bool = False
    square_loss: bool = False
    window: bool = False
    subtask_weight: float = 0.0
    budget: float = 0.0
    price: float = 0.0
    dropout: float = 0.0
    negligible: float = NEGLIGIBLE
    # The last three change from one sentence to the next.
    top_rate: float = 0.0
    lower_rate: float = 0.0  # zero freezes the stages below the top
    noise: int = 0  # decides which features dropout hides


class Work(NamedTuple):
    """Scratch space for one sentence of up to N words."""

    out: np.ndarray  # (S, N, K) scores, then activations
    d_out: np.ndarray  # (S, N, K) the gradient arriving from later stages
    d_scores: np.ndarray  # (S, N, K)
    best: np.ndarray  # (S, N) the winning labels
    seen_count: np.ndarray  # (S, N) how many tags later stages see,
    seen_tag: np.ndarray  # (S, N, K) which ones,
    seen_value: np.ndarray  # (S, N, K) and how strongly
    active: np.ndarray  # (S, N × most_active) _ACTIVE
    first_active: np.ndarray  # (S, N + 1)
    cost: np.ndarray  # (K,) each tag's price under the budget
    transitions: np.ndarray  # (K + 1, K)
    d_transitions: np.ndarray  # (K + 1, K)
    lattice: np.ndarray  # (2, N, K) the forward and backward recursions


def view_names(stages: Sequence[Stage]) -> list[str]:
    every = (atom for stage in stages for text in stage.templates for atom in atoms(text))
    return sorted({atom.name for atom in every if atom.reads_word})


def wire(stages: Sequence[Stage], labels: Mapping[str, Sequence[str]]) -> Wiring:
    views, names = view_names(stages), [stage.name for stage in stages]
    classes = [len(labels[name]) for name in names]
    templates: list[tuple] = []
    parts: list[tuple] = []
    most_active = np.zeros(len(stages), np.int64)
    label_hashes = np.zeros((len(stages), 2 + max(classes)), np.uint64)
    for number, stage in enumerate(stages):
        label_hashes[number, : 2 + classes[number]] = hash_texts(
            [BEFORE, AFTER, *labels[stage.name]]
        )
        for text, key in zip(stage.templates, hash_texts(stage.templates), strict=True):
            first, place = len(parts), soft_atom(text, stage.name)
            for atom, factor in zip(atoms(text), place_factors(len(atoms(text))), strict=True):
                if atom.reads_word:
                    parts.append((factor, views.index(atom.name), -1, atom.offset))
                else:
                    parts.append((factor, -1, names.index(atom.name), atom.offset))
            soft = -1 if place is None else first + place
            templates.append((key, first, len(parts), soft, reads_words(text)))
            most_active[number] += 1 if place is None else len(labels[atoms(text)[place].name])
    sources = (*labels[names[-1]], BEFORE)
    return Wiring(
        np.array(templates, _TEMPLATE),
        np.array(parts, _ATOM),
        np.cumsum([0, *(len(stage.templates) for stage in stages)], dtype=np.int64),
        np.array(classes, np.int64),
        most_active,
        label_hashes,
        np.array([feature_key(transition(names[-1], label)) for label in sources], np.uint64),
    )


def lay_out(sentences: Sequence[Sequence[str]], stages: Sequence[Stage]) -> Text:
    words = list(chain.from_iterable(sentences))
    rows = dict(zip(dict.fromkeys(words), count(2)))
    return Text(
        view_hashes(list(rows), view_names(stages)),
        np.fromiter(map(rows.__getitem__, words), np.int32, len(words)),
        np.cumsum([0, *map(len, sentences)], dtype=np.int64),
        np.full((len(stages), len(words)), -1, np.int32),
    )


def prediction_rules(settings: Settings, top: int, stage_count: int) -> Rules:
    viterbi = settings.decoder == "viterbi" and top == stage_count - 1
    return Rules(top, _TAG_MODES.index(settings.tags), settings.nodes == "softmax", viterbi)


def learning_rules(
    settings: Settings, top: int, stage_count: int, top_rate: float, lower_rate: float, noise: int
) -> Rules:
    return prediction_rules(settings, top, stage_count)._replace(
        learn=True,
        square_loss=settings.loss == "square",
        window=settings.gradient == "window",
        top_rate=top_rate,
        lower_rate=0.0 if settings.tags == "gold" else lower_rate,
        subtask_weight=settings.subtask_weight,
        budget=settings.budget,
        price=settings.price,
        dropout=settings.dropout,
        noise=noise,
    )


def scratch(wiring: Wiring, longest: int) -> Work:
    stages, classes = len(wiring.classes), padded(int(wiring.classes.max()))
    words, tags = (stages, longest), (stages, longest, classes)
    return Work(
        out=np.zeros(tags, np.float32),
        d_out=np.zeros(tags, np.float32),
        d_scores=np.zeros(tags, np.float32),
        best=np.zeros(words, np.int32),
        seen_count=np.zeros(words, np.int32),
        seen_tag=np.zeros(tags, np.int32),
        seen_value=np.zeros(tags, np.float32),
        active=np.empty((stages, longest * int(wiring.most_active.max())), _ACTIVE),
        first_active=np.zeros((stages, longest + 1), np.int64),
        cost=np.zeros(classes),
        transitions=np.zeros((classes + 1, classes)),
        d_transitions=np.zeros((classes + 1, classes), np.float32),
        lattice=np.zeros((2, longest, classes)),
    )
