"""The numba kernel against the float64 equations, update by update."""

import numpy as np
import pytest

from cst2lib import Settings
from cst2lib.corpus import convert
from cst2lib.pipeline.kernel.forward import dropout_scale
from cst2lib.pipeline.kernel.keys import feature_key, hash_texts, view_hashes
from cst2lib.pipeline.kernel.layout import learning_rules
from cst2lib.pipeline.kernel.weights import Weights
from cst2lib.pipeline.reference import Reference
from cst2lib.pipeline.templates import VIEWS, Feature, reads_words, view

ENTROPY = {"loss": "cross-entropy"}
OPTIONS = [
    {},
    {"gradient": "window"},
    {"tags": "winner"},
    {"tags": "straight-through"},
    {"tags": "straight-through", "gradient": "window", **ENTROPY},
    {"tags": "hard"},
    {"tags": "hard", "subtask_weight": 1},
    {"tags": "gold"},
    {"nodes": "softmax"},
    {"nodes": "softmax", "gradient": "window", **ENTROPY},
    ENTROPY,
    {"features": "tags-only"},
    {"features": "rich", "scheme": "IOBES"},
    {"start": "random", "k": 5},
    {"subtask_weight": 0.5},
    {"subtask_weight": 0.5, "nodes": "softmax", **ENTROPY},
    {"budget": 3, "price": 0.2},
    {"budget": 3, "nodes": "softmax", **ENTROPY},
    {"budget": 400, "nodes": "softmax"},
    {"dropout": 0.3, "gradient": "window"},
    {"decoder": "viterbi", "scheme": "IOBES", "gradient": "window", **ENTROPY},
    {"decoder": "viterbi", "dropout": 0.2, **ENTROPY},
]
CASES = [(options, 2) for options in OPTIONS] + [
    ({}, 3),
    ({"gradient": "window", "nodes": "softmax", "budget": 2, "subtask_weight": 0.3}, 3),
    ({"decoder": "viterbi", **ENTROPY}, 3),
]
NOISE = 7


def mirror(model):
    """A Reference with the model's weights and the kernel's choice of features to drop."""
    templates = [(stage.name, text) for stage in model.stages for text in stage.templates]

    def dropout(stage, position, template):
        if not reads_words(template):
            return 1.0
        number = templates.index((stage, template))
        return dropout_scale(model.settings.dropout, NOISE, position, number)

    return Reference(
        model.stages, model.labels, model.settings, model.copy().weights, dropout=dropout
    )


@pytest.mark.parametrize(("options", "depth"), CASES, ids=str)
def test_each_update_moves_the_weights_as_the_equations_do(options, depth, started, builtin):
    settings = Settings(tagger_rate=0.2, chunker_rate=0.07, **options)
    model = started(settings, depth)
    engine, reference, names = model._engine, mirror(model), list(model.labels)
    usage = np.zeros((depth, max(map(len, model.labels.values()))))
    for number, name in enumerate(names[:-1]):
        reference.usage[name] = np.random.default_rng(0).dirichlet([5] * len(model.labels[name]))
        usage[number, : len(model.labels[name])] = reference.usage[name]
    rules = learning_rules(settings, depth - 1, depth, 0.07, 0.2, NOISE)._replace(negligible=0.0)
    before = model.copy()
    for sentence in sorted(builtin.train[:60], key=len)[4:7]:
        targets = names if settings.subtask_weight else names[-1:]
        engine.learn(engine.lay_out([sentence], targets), np.array([0]), rules, usage)
        reference.update(model.as_read(sentence))
        for stage, rows in reference.rows.items():
            fast = [model.weights(stage, feature) for feature in rows]
            np.testing.assert_allclose(fast, list(rows.values()), atol=2e-6, rtol=1e-5)
    for stage, rows in reference.rows.items():
        moved = max(np.abs(row - before.weights(stage, f)).max() for f, row in rows.items())
        frozen = stage != names[-1] and options == {"tags": "hard"}
        assert moved == 0 if frozen else moved > 1e-4
    if settings.tags != "gold":
        np.testing.assert_allclose(usage[0, : len(model.labels["pos"])], reference.usage["pos"])


@pytest.mark.parametrize(("options", "depth"), CASES, ids=str)
def test_predictions_are_those_of_the_equations(options, depth, started, builtin):
    model = started(Settings(**options), depth)
    reference = Reference(model.stages, model.labels, model.settings, model.weights)
    for sentence in builtin.train[:2]:
        done, fast = reference.forward(model.as_read(sentence)), model.tag(sentence)
        for stage, labels in model.labels.items():
            slow = tuple(labels[word.best] for word in done[stage])
            if model.settings.scheme == "IOBES" and stage == "chunk":
                slow = convert(slow)
            assert fast[stage] == slow


def test_the_fast_views_of_words_are_the_readable_ones():
    words = ["McCoy-3", "a", "İstanbul", "東京", "😀x", "U.S.", "<s>"]
    names = [*VIEWS, "prefix1", "prefix3", "suffix2", "suffix9"]
    hashes = view_hashes(words, names)
    for row, position in enumerate([-1, len(words), *range(len(words))]):
        for column, name in enumerate(names):
            value = view(name, words, position)
            assert hashes[row, column] == (0 if value is None else hash_texts([value])[0])


def test_dropout_hides_the_share_asked_for():
    scales = [dropout_scale(0.3, noise, i, 2) for noise in range(100) for i in range(100)]
    assert np.mean(np.equal(scales, 0)) == pytest.approx(0.3, abs=0.02)
    assert np.mean(scales) == pytest.approx(1, abs=0.03)


def test_a_table_keeps_every_row_as_it_grows():
    weights = Weights.empty(3)
    keys = [feature_key(Feature("w[0]", (str(number),))) for number in range(500)]
    for number, key in enumerate(keys):
        weights.set_row(key, number)
    assert [weights.row(key)[2] for key in keys] == list(range(500))
    assert not weights.row(feature_key(Feature("bias"))).any()


def test_the_order_of_values_matters_to_a_key():
    assert feature_key(Feature("w[0] w[1]", ("a", "b"))) != feature_key(
        Feature("w[0] w[1]", ("b", "a"))
    )
