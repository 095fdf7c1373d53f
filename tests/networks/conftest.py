from itertools import islice

import pytest

from cst2lib.corpus import load_corpus, unlabelled_text
from cst2lib.networks import NetworkSettings


@pytest.fixture(scope="session")
def corpus(builtin):
    return builtin.subset(200, 50)


@pytest.fixture(scope="session")
def roles():
    return load_corpus("builtin-roles").subset(400, 60)


@pytest.fixture(scope="session")
def text():
    return list(islice(unlabelled_text(["builtin"]), 3000))


@pytest.fixture(scope="session")
def small():
    """Settings that learn the built-in corpus in a moment."""
    pytest.importorskip("torch")
    sizes = {"word_size": 12, "hidden": 32, "feature_size": 6}
    return NetworkSettings(
        **sizes, epochs=4, tagger_epochs=4, batch=16, rate=0.02, dropout=0.1, snapshots=2
    )


@pytest.fixture(scope="session")
def chunker(corpus, small):
    from cst2lib.networks import train_network

    return train_network(corpus, small.but(joining="cascade", suffixes=2))[0]
