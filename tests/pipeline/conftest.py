import pytest

from cst2lib import Settings, Stage, Trainer, standard_stages

ENTITIES = ("bias", "w[0]", "pos[0]", "chunk[0]", "chunk[1]", "chunk[0] pos[1]", "ner[-1] chunk[0]")


@pytest.fixture(scope="session")
def small(builtin):
    return builtin.subset(150, 40)


@pytest.fixture(scope="session")
def brief():
    return Settings(tagger_epochs=2, chunker_epochs=1, epochs=2, snapshots_per_epoch=2)


@pytest.fixture(scope="session")
def started(builtin):
    """Makes a model at t = 0 that is trained so little that its nodes are far from saturation."""

    def start(settings, depth=2):
        stages = standard_stages(settings)
        if depth == 3:
            lower = standard_stages(settings.but(decoder="greedy"))
            history = settings.decoder == "greedy"
            stages = (*lower, Stage("ner", ENTITIES if history else ENTITIES[:-1]))
        settings = settings.but(tagger_epochs=1, chunker_epochs=1, epochs=1, control=False)
        trainer = Trainer(builtin.subset(60, 2), settings, stages=stages)
        trainer.step()
        return trainer.start_model

    return start
