"""Each preset, trained in full on CoNLL-2000, and the recordings that ship with the kit."""

from dataclasses import asdict

import pytest

from cst2lib import PRESETS, load_recording, train
from cst2lib.corpus import example_sentences
from cst2lib.papers import NOUN_TAGS
from cst2lib.runs import recording_names


def meets_its_promise(name, run):
    start, end = run.start, run.end
    if name == "paper":
        return 91.5 < start.f1 < 92.5 and end.f1 > 92.7 and end.f1 > end.control_f1 + 0.15
    if name == "collapse":
        merged = end.pos_accuracy <= 55 and end.confusion.share(NOUN_TAGS[1:], "NN") >= 90
        return merged and end.f1 > max(start.f1, end.control_f1, 92.3)
    return end.f1 > {"bottleneck": end.control_f1 + 3, "quick": 92.6, "best": 93.5}[name]


@pytest.mark.corpus
@pytest.mark.parametrize("name", PRESETS)
def test_training_gives_what_the_recording_shows(name, real_corpus, tmp_path):
    model, run = train(real_corpus("conll2000"), PRESETS[name].but(snapshots_per_epoch=1))
    assert meets_its_promise(name, run)
    # Another processor rounds differently, which acts like another seed.
    assert run.end.f1 == pytest.approx(load_recording(name).end.f1, abs=0.35)
    model.save(tmp_path)
    assert (tmp_path / "model.cst2").stat().st_size < 50e6


@pytest.mark.parametrize("name", PRESETS)
def test_a_recording_is_of_todays_preset(name):
    run = load_recording(name)
    assert (run.recorded, run.corpus, run.settings) == (True, "conll2000", asdict(PRESETS[name]))
    assert run.end.confusion.array.sum() == 47377
    assert meets_its_promise(name, run)


@pytest.mark.parametrize("name", recording_names())
def test_a_recording_holds_only_our_own_words(name, builtin):
    ours = {word for s in (*builtin.test, *example_sentences()) for word in s.words}
    for snapshot in load_recording(name).snapshots:
        assert {word for words in snapshot.tag_words.values() for word, _ in words} <= ours
        assert {word for sentence in snapshot.examples for word in sentence.words} <= ours
