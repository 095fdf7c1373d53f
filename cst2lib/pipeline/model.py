"""A trained pipeline: tag with it, read its weights, save it and load it."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cst2lib import storage
from cst2lib.corpus import Sentence
from cst2lib.corpus.text import Words, as_sentence
from cst2lib.pipeline.kernel.engine import Engine
from cst2lib.pipeline.kernel.keys import feature_key
from cst2lib.pipeline.kernel.weights import Weights
from cst2lib.pipeline.settings import Settings
from cst2lib.pipeline.stages import Stage, check_stages
from cst2lib.pipeline.templates import Feature


@dataclass(frozen=True)
class _Description:
    settings: Settings
    templates: dict[str, tuple[str, ...]]
    labels: dict[str, tuple[str, ...]]
    treebank: bool


class Model:
    """Made by `train`, `Trainer` and `load_model`."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.settings: Settings = engine.settings
        self.stages: tuple[Stage, ...] = engine.stages
        self.labels: Mapping[str, tuple[str, ...]] = engine.labels  # of each stage's nodes

    def __repr__(self) -> str:
        return f"<Model {' → '.join(self.labels)}>"

    def tag(self, sentence: Words) -> Sentence:
        """Label a list of words, or text, which is tokenised first."""
        return self.tag_all([sentence])[0]

    def tag_all(self, sentences: Iterable[Words]) -> list[Sentence]:
        """Label many sentences, from their words alone. Far faster than `tag` on each."""
        given = [as_sentence(sentence) for sentence in sentences]
        return self._engine.label(given, self._engine.lay_out(given))

    def weights(self, stage: str, feature: Feature) -> np.ndarray:
        """A copy of one feature's weights, one for each of `labels[stage]`."""
        return self._engine.weights[list(self.labels).index(stage)].row(feature_key(feature))

    def as_read(self, sentence: Words) -> Sentence:
        """The sentence in the model's own terms: its spelling of quotes, its label scheme."""
        engine, given = self._engine, as_sentence(sentence)
        layers = {name: tuple(engine.targets(given, name)) for name in given.layers}
        return Sentence(tuple(engine.spelled(given)), layers)

    def copy(self) -> "Model":
        return Model(self._engine.copy())

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Weights under 0.01 are left out. The trainer prunes them before its last score."""
        templates = {stage.name: tuple(stage.templates) for stage in self.stages}
        arrays = {
            f"{number}.{name}": array
            for number, weights in enumerate(self._engine.weights)
            for name, array in weights.packed().items()
        }
        saved = _Description(self.settings, templates, dict(self.labels), self._engine.treebank)
        storage.save(Path(folder) / storage.MODEL_FILE, "pipeline", saved, arrays)


def load_model(folder: str | os.PathLike[str]) -> Model:
    """Open the pipeline that was saved in `folder`."""
    path = Path(folder) / storage.MODEL_FILE
    with storage.load(path, "pipeline", _Description) as (saved, arrays):
        stages = tuple(Stage(name, templates) for name, templates in saved.templates.items())
        check_stages(stages, saved.settings)
        labels = {stage.name: saved.labels[stage.name] for stage in stages}
        if not all(labels.values()):
            raise ValueError("a stage has no labels")
        weights = tuple(
            Weights.from_packed(storage.arrays_under(f"{number}.", arrays), len(names))
            for number, names in enumerate(labels.values())
        )
        return Model(Engine(saved.settings, stages, labels, weights, saved.treebank))
