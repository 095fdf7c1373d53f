"""The arithmetic that the update's view prints is the arithmetic that was done."""

import html
import re
from dataclasses import replace

import pytest

from cst2lib import Settings, figures, train
from cst2lib.pipeline.explain import explain

BRIEF = Settings(tagger_epochs=1, chunker_epochs=1, epochs=0, control=False)


def explained(builtin, **changes):
    model, _ = train(builtin.subset(60, 5), BRIEF.but(**changes))
    return explain(model, builtin.test[0], 2, moves=2), model.settings


@pytest.mark.parametrize("loss", ["square", "cross-entropy"])
@pytest.mark.parametrize("nodes", ["sigmoid", "softmax"])
def test_each_printed_equation_comes_to_its_printed_value(builtin, nodes, loss):
    view = figures.update_view(*explained(builtin, nodes=nodes, loss=loss))
    arithmetic = html.unescape(view.body).replace("−", "-").replace("·", "*")
    delta, _, into_tagger = re.findall(r"<br>= (.*?) = <b>(.*?)</b>", arithmetic)
    for numbers, value in (delta, into_tagger):
        assert eval(numbers) == pytest.approx(float(value), rel=0.03)
    assert (view.count("✓"), view.count("✗")) == (4, 0)


def test_a_gradient_that_disagrees_is_marked(builtin):
    update, settings = explained(builtin)
    wrong = tuple(move._replace(gradient=1.01 * move.gradient) for move in update.tagger_moves)
    assert figures.update_view(replace(update, tagger_moves=wrong), settings).count("✗") == 2


@pytest.mark.parametrize(
    ("tags", "words"),
    [("soft", "truncated"), ("straight-through", "surrogate"), ("hard", "no gradient reaches")],
)
def test_the_view_says_what_kind_of_gradient_it_is(builtin, tags, words):
    assert words in figures.update_view(*explained(builtin, tags=tags))
