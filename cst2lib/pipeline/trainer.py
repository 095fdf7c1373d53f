"""Algorithm 1, with the control that the paper lacks, in slices that can be stepped and resumed."""

import os
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import numpy as np

from cst2lib.corpus import Corpus
from cst2lib.errors import Cst2Error
from cst2lib.pipeline import checkpoint, start
from cst2lib.pipeline.checkpoint import State
from cst2lib.pipeline.kernel.engine import Engine
from cst2lib.pipeline.kernel.layout import Rules, Text, learning_rules
from cst2lib.pipeline.measure import Examiner
from cst2lib.pipeline.model import Model
from cst2lib.pipeline.presets import preset
from cst2lib.pipeline.schedule import Slice, schedule, sentence_order
from cst2lib.pipeline.settings import Settings
from cst2lib.pipeline.stages import Stage, standard_stages
from cst2lib.pipeline.variants import effective_tags
from cst2lib.runs import Run, Snapshot
from cst2lib.stepping import Steppable


class Trainer(Steppable):
    """Starts each stage on its own labels, then consolidates them all on the last one's loss.

    Iterate over it for the snapshots. `settings` may be a preset's name.
    """

    def __init__(
        self,
        corpus: Corpus,
        settings: Settings | str = "paper",
        stages: Sequence[Stage] | None = None,
        *,
        name: str | None = None,
    ) -> None:
        name = name or (settings if isinstance(settings, str) else "custom")
        self.settings = settings = preset(settings) if isinstance(settings, str) else settings
        stages = standard_stages(settings) if stages is None else stages
        engine = start.blank_engine(corpus, settings, stages)
        self._texts = _training_texts(engine, corpus)
        start.check_memory(engine, self._texts)
        self._examiner = Examiner(engine, corpus.test)
        self._slices = list(schedule(settings, [text.size for text in self._texts]))
        task, steps = stages[-1].name, settings.epochs * len(self._texts[-1].types)
        own_data = {stage.name: len(stage.data) for stage in stages if stage.data}
        about = (task, corpus.name, corpus.synthetic, asdict(settings), steps)
        run = Run(name, "pipeline", *about, engine.labels[task], own_data=own_data)
        self._state = State(checkpoint.Progress(run), engine, start.first_usage(engine, corpus))

    @property
    def run(self) -> Run:
        return self._state.progress.run

    @property
    def model(self) -> Model:
        """The live weights: they change as training goes on."""
        return Model(self._state.engine)

    @property
    def start_model(self) -> Model | None:
        """The pipeline as it was at t = 0; None before that."""
        return Model(self._state.start) if self._state.start else None

    @property
    def control_model(self) -> Model | None:
        return Model(self._state.control) if self._state.control else None

    @property
    def done(self) -> bool:
        return self._state.progress.converged or self.progress == 1

    @property
    def progress(self) -> float:
        return self._state.progress.position / len(self._slices)

    @property
    def phase(self) -> str:
        if self.done:
            return "Converged" if self._state.progress.converged else "Finished"
        coming = self._slices[self._state.progress.position]
        if coming.action == "supervise":
            stage = self._state.engine.stages[coming.stage].name
            who = {"pos": "tagger", "chunk": "chunker"}.get(stage, f"{stage} stage")
            return f"Training the {who} alone, epoch {coming.epoch + 1}"
        if coming.action == "consolidate":
            return f"Consolidating, epoch {coming.epoch + 1}"
        return "Preparing"

    def advance(self) -> Snapshot | None:
        if self.done:
            return None
        began, progress = time.perf_counter(), self._state.progress
        piece = self._slices[progress.position]
        getattr(self, f"_{piece.action}")(piece)
        progress.position += 1
        snapshot = self._snapshot(piece) if piece.scored else None
        progress.seconds += time.perf_counter() - began
        if snapshot:
            progress.run = progress.run.extended(snapshot)
        return snapshot

    def save_checkpoint(self, folder: str | os.PathLike[str]) -> None:
        checkpoint.save(self._state, [*self._texts, self._examiner.text], folder)

    def restore(self, folder: str | os.PathLike[str]) -> None:
        self._state = checkpoint.load(self._state, [*self._texts, self._examiner.text], folder)

    def _randomise(self, piece: Slice) -> None:
        rng = np.random.default_rng(self.settings.seed)
        start.randomise(self._state.engine, self._texts[-1], rng)

    def _supervise(self, piece: Slice) -> None:
        is_last = piece.stage == len(self._texts) - 1
        rate = self.settings.chunker_rate if is_last else self.settings.start_rate
        text, rules = self._texts[piece.stage], self._rules(piece, rate, 0.0)
        order = sentence_order(self.settings.seed, text.size, piece.epoch, piece.stage)
        self._state.engine.learn(text, order[piece.places(text.size)], rules)

    def _soften(self, piece: Slice) -> None:
        self._state.engine.weights[piece.stage].rows[:] *= self.settings.soften

    def _begin(self, piece: Slice) -> None:
        self._state.begin()

    def _consolidate(self, piece: Slice) -> None:
        state, settings, text = self._state, self.settings, self._texts[-1]
        places = piece.places(text.size)
        order = sentence_order(settings.seed, text.size, piece.epoch)[places]
        pace = 1 - (piece.epoch + places / text.size) / settings.epochs if settings.decay else None
        rules = self._rules(piece, settings.chunker_rate, settings.tagger_rate)
        with ThreadPoolExecutor(1) as beside:
            frozen = rules._replace(lower_rate=0.0)
            control = state.control and beside.submit(
                state.control.learn, text, order, frozen, pace=pace
            )
            state.progress.loss += state.engine.learn(text, order, rules, state.usage, pace)
            if control:
                control.result()
        state.progress.step += int(np.diff(text.starts)[order].sum())
        if piece.part == piece.parts and piece.epoch + 1 < settings.epochs and settings.tolerance:
            state.progress.converged = state.end_epoch() < settings.tolerance

    def _rules(self, piece: Slice, top_rate: float, lower_rate: float) -> Rules:
        together = piece.action == "consolidate"
        noise = np.random.default_rng([self.settings.seed, together, piece.stage, piece.epoch, 1])
        count, draw = len(self._texts), int(noise.integers(2**62))
        return learning_rules(self.settings, piece.stage, count, top_rate, lower_rate, draw)

    def _snapshot(self, piece: Slice) -> Snapshot:
        state, progress = self._state, self._state.progress
        if not np.isfinite(progress.loss) or not all(w.in_range for w in state.engine.weights):
            raise Cst2Error(
                f"Training diverged by t = {progress.step:,}: the weights or the loss are no "
                "longer finite. The likely cause is a rate that is too high: lower "
                "start_rate, tagger_rate, chunker_rate or price."
            )
        if self.done:
            state.finish()
        with ThreadPoolExecutor(1) as beside:
            control_f1 = beside.submit(self._examiner.f1, state.control) if state.control else None
            report = self._examiner.report(state.engine)
        words = progress.step - (self.run.end.step if self.run.snapshots else 0)
        loss, progress.loss = progress.loss / words if words else None, 0.0
        return Snapshot(
            step=progress.step,
            epoch=piece.epoch + piece.part / piece.parts if piece.action == "consolidate" else 0.0,
            seconds=progress.seconds,
            control_f1=control_f1.result() if control_f1 else None,
            loss=loss,
            effective_tags=effective_tags(state.usage[0]) if len(self._texts) > 1 else None,
            **report,
        )


def _training_texts(engine: Engine, corpus: Corpus) -> list[Text]:
    """What each stage starts on. The last is also what the pipeline consolidates on."""
    settings, (*lower, last) = engine.settings, engine.stages
    supervised = settings.start == "supervised"
    needed = [s.name for s in lower if (supervised and s.data is None) or settings.subtask_weight]
    shared = engine.lay_out(corpus.train, [*needed, last.name])
    return [
        engine.lay_out(stage.data, [stage.name]) if stage.data else shared
        for stage in engine.stages
    ]


def train(
    corpus: Corpus, settings: Settings | str = "paper", stages: Sequence[Stage] | None = None
) -> tuple[Model, Run]:
    """Train to the end. `settings` may be a preset's name."""
    trainer = Trainer(corpus, settings, stages=stages)
    while not trainer.done:
        trainer.advance()
    return trainer.model, trainer.run
