"""The built-in corpus has what the lessons need of it."""

import hashlib
from collections import defaultdict

import pytest

from cst2lib.corpus import (
    convert,
    example_sentences,
    gazetteers,
    load_corpus,
    to_spans,
    tokenize,
    unlabelled_text,
)
from cst2lib.corpus.baseline import most_frequent_labels
from cst2lib.corpus.lexicon import inflect
from cst2lib.corpus.text import treebank_spelling
from cst2lib.pipeline.presets import PRESETS
from cst2lib.pipeline.trainer import train
from cst2lib.scoring import score_spans


def kinds(sentences, layer):
    return {span.kind for sentence in sentences for span in to_spans(sentence[layer])}


def test_it_says_that_it_is_synthetic(builtin):
    for corpus in (builtin, load_corpus("builtin-roles")):
        assert corpus.synthetic and "synthetic" in corpus.notes[0]


def test_it_is_the_same_everywhere(builtin):
    """Lessons quote its sentences and scores, so a change to the grammar must be deliberate."""
    text = ascii([(s.words, s.layers) for s in builtin.train + builtin.test])
    assert hashlib.sha256(text.encode()).hexdigest()[:12] == "70d84518037a"


def test_its_words_are_ambiguous_rare_and_unseen(builtin):
    tags = defaultdict(list)
    for sentence in builtin.train:
        for word, tag in zip(sentence.words, sentence["pos"], strict=True):
            tags[word].append(tag)
    assert {"NN", "NNS", "NNP", "NNPS"} <= set().union(*tags.values())
    assert sum({"NN", "VB"} <= {tag[:2] for tag in seen} for seen in tags.values()) > 50
    assert sum(len(seen) == 1 for seen in tags.values()) > 500
    unseen = [word not in tags for sentence in builtin.test for word in sentence.words]
    assert 0.02 < sum(unseen) / len(unseen) < 0.1
    assert not {s.words for s in builtin.test if len(s) > 8} & {s.words for s in builtin.train}


def test_its_chunks_and_entities_are_well_formed(builtin):
    assert kinds(builtin.test, "chunk") == {"NP", "VP", "PP", "SBAR", "ADJP", "ADVP", "PRT"}
    assert kinds(builtin.test, "ner") == {"PER", "ORG", "LOC", "MISC"}
    for sentence in builtin.train + example_sentences():
        assert all(len(cells) == len(sentence) for cells in sentence.layers.values())
        assert all(convert(sentence[layer]) == sentence[layer] for layer in ("chunk", "ner"))


def test_each_proposition_has_one_verb_and_a_whole_tree():
    corpus = load_corpus("builtin-roles")
    assert {"ARG0", "ARG1", "ARG2", "ARGM-TMP", "R-ARG0"} <= kinds(corpus.test, "srl")
    for sentence in corpus.train:
        assert sentence["srl"].count("B-V") == 1
        assert sentence["pos"][sentence["srl"].index("B-V")].startswith("VB")
        tree = "".join(sentence["parse"])
        assert tree.startswith("(TOP") and tree.count("(") == tree.count(")")


def test_it_is_learnable_but_not_easy(builtin):
    baseline = score_spans([s["chunk"] for s in builtin.test], most_frequent_labels(builtin))
    _, run = train(builtin, PRESETS["paper"].but(control=False))
    assert baseline.f1 + 5 < run.end.f1 < 97


def test_its_tags_collapse_under_the_budget(builtin):
    _, run = train(builtin, PRESETS["collapse"].but(control=False))
    assert run.start.pos_accuracy > 90 and run.end.pos_accuracy < 65
    assert run.end.f1 > run.start.f1 - 3


def test_unlabelled_text_and_gazetteers_need_no_download(builtin):
    text = set(unlabelled_text(["builtin"]))
    assert len(text) > 19_000 and not text & {s.words for s in builtin.test if len(s) > 8}
    assert ("Canada",) in gazetteers(synthetic=True)["LOC"]


@pytest.mark.parametrize(
    ("word", "tag", "form"),
    [
        *(("company", "NNS", "companies"), ("box", "NNS", "boxes"), ("child", "NNS", "children")),
        *(("ship", "VBD", "shipped"), ("agree", "VBG", "agreeing"), ("give", "VBN", "given")),
    ],
)
def test_inflection(word, tag, form):
    assert inflect(word, tag) == form


def test_typed_text_is_split_and_spelled_as_the_treebank_does():
    words = tokenize('Mr. Lee’s firm (U.S.) can\'t pay $1,200.50, "so-called" or not.')
    assert " ".join(treebank_spelling(words)) == (
        "Mr. Lee 's firm -LRB- U.S. -RRB- ca n't pay $ 1,200.50 , `` so-called '' or not ."
    )
