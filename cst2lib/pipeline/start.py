"""A pipeline before any training: its labels, its first weights, and whether it can be trained."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
import psutil

from cst2lib.corpus import Corpus, Sentence, convert
from cst2lib.corpus.schemes import marks_spans
from cst2lib.errors import Cst2Error
from cst2lib.pipeline.kernel.engine import Engine
from cst2lib.pipeline.kernel.keys import feature_key
from cst2lib.pipeline.kernel.layout import WINNER, Text, learning_rules
from cst2lib.pipeline.kernel.weights import Weights
from cst2lib.pipeline.settings import Settings
from cst2lib.pipeline.stages import Stage, check_stages
from cst2lib.pipeline.templates import BIAS, Feature

RANDOM_SPREAD = 0.1
# Rows that a template adds for each different pair of neighbouring words, as on CoNLL-2000.
_ROWS_PER_TEMPLATE_AND_PAIR = 0.11


def own_sentences(stage: Stage, corpus: Corpus) -> Sequence[Sentence]:
    return corpus.train if stage.data is None else stage.data


def blank_engine(corpus: Corpus, settings: Settings, stages: Sequence[Stage]) -> Engine:
    check_stages(stages, settings)
    if not any(corpus.train) or not any(corpus.test):
        raise Cst2Error(f"{corpus.name} needs both training sentences and test sentences.")
    if stages[-1].data is not None:
        raise Cst2Error("The last stage trains on the pipeline's corpus, so it takes no `data`.")
    if settings.start == "random" and any(stage.data for stage in stages):
        raise Cst2Error("start=random would ignore the tagger's own corpus. Leave out one of them.")
    labels = {stage.name: _labels(stage, stage is stages[-1], corpus, settings) for stage in stages}
    words = set(chain.from_iterable(sentence.words for sentence in corpus.train))
    weights = tuple(Weights.empty(len(names)) for names in labels.values())
    return Engine(settings, tuple(stages), labels, weights, "``" in words and '"' not in words)


def _labels(stage: Stage, last: bool, corpus: Corpus, settings: Settings) -> tuple[str, ...]:
    if settings.start == "random" and not last:
        return tuple(f"node{number}" for number in range(1, settings.k + 1))
    sentences = own_sentences(stage, corpus)
    if not sentences or not all(stage.name in sentence.layers for sentence in sentences):
        fix = "" if last else " Start it on another corpus (--tagger-corpus), or set start=random."
        raise Cst2Error(f"{corpus.name} has no {stage.name!r} labels to learn from.{fix}")
    labels = set(chain.from_iterable(sentence[stage.name] for sentence in sentences))
    if last and len(labels) < 2:
        raise Cst2Error(f"{corpus.name} has no labels to learn from: every word has the same one.")
    if last and settings.scheme == "IOBES":
        if not marks_spans(labels):
            raise Cst2Error(f"scheme=IOBES needs labels of spans, and {stage.name!r} has none.")
        labels = set(chain.from_iterable(convert(s[stage.name], "IOBES") for s in sentences))
    return tuple(sorted(labels))


def check_memory(engine: Engine, texts: Sequence[Text]) -> None:
    settings, needed = engine.settings, 0.0
    copies = 2 + settings.control + bool(settings.tolerance)  # the model and its start, at least
    for stage, text in zip(engine.stages, texts, strict=True):
        pairs = np.unique(text.types[:-1].astype(np.int64) * len(text.views) + text.types[1:])
        row_bytes = 4 * len(engine.labels[stage.name]) + 50  # with its key and its slots
        needed += (
            copies * _ROWS_PER_TEMPLATE_AND_PAIR * len(stage.templates) * len(pairs) * row_bytes
        )
    free = psutil.virtual_memory().available
    if needed > free:
        raise Cst2Error(
            f"Training needs about {needed / 2**30:.1f} GB of memory, and "
            f"{free / 2**30:.1f} GB is free. Use fewer sentences or fewer labels, or close other "
            "programs."
        )


def first_usage(engine: Engine, corpus: Corpus) -> np.ndarray:
    """(stages, labels): U, the running mean of each lower stage's activations, at its start."""
    usage = np.zeros((len(engine.stages), int(engine.wiring.classes.max())))
    for number, stage in enumerate(engine.stages[:-1]):
        labels = engine.labels[stage.name]
        counts = Counter(labels)
        if engine.settings.start == "supervised":
            sentences = own_sentences(stage, corpus)
            counts = Counter(chain.from_iterable(sentence[stage.name] for sentence in sentences))
        usage[number, : len(labels)] = np.array([counts[tag] for tag in labels]) / counts.total()
    return usage


def randomise(engine: Engine, text: Text, rng: np.random.Generator) -> None:
    """Draw every stage's weights from N(0, 0.1²), for each feature that the first pass meets."""
    order, count = np.arange(text.size), len(engine.stages)
    for number, weights in enumerate(engine.weights):
        # A pass that skips no update, at a rate of zero, makes the rows and moves nothing.
        rules = learning_rules(engine.settings, number, count, 0.0, 0.0, 0)
        # Winners alone: a row for every word with every node would take gigabytes.
        rules = rules._replace(tags=WINNER, negligible=-1.0, dropout=0.0)
        engine.learn(text._replace(gold=np.maximum(text.gold, 0)), order, rules)
        rows = weights.rows
        rng.standard_normal(dtype=np.float32, out=rows)
        rows *= RANDOM_SPREAD
        rows[:, weights.classes :] = 0
        if number < count - 1:  # activations that sum to about one, as trained tags do
            weights.set_row(feature_key(Feature(BIAS)), -np.log(weights.classes))
