"""Embeddings: a word's nearest neighbours before and after the language model."""

from collections.abc import Callable
from itertools import islice
from typing import Any

import streamlit as st

from cst2lib import figures, networks
from cst2lib.corpus import unlabelled_text
from cst2lib.figures import story
from dashboard import controls, display, session
from dashboard.jobs import Job
from dashboard.room import ROOM
from dashboard.scenario import recording

SUBJECT = "language model"
SUGGESTIONS = ("monday", "france", "bought", "large", "three")
Neighbours = Callable[[str], list[tuple[str, float]]]


def own_job() -> Job | None:
    return session.visitor().jobs.get(SUBJECT)


def build() -> tuple[Any, None]:
    text = list(islice(unlabelled_text(["builtin"]), 8000))
    settings = networks.LANGUAGE_PRESETS["tiny"]
    return networks.LanguageTrainer(text, settings, SUBJECT, text_name="builtin"), None


def train() -> None:
    ROOM.submit(session.visitor(), SUBJECT, SUBJECT, build, None)


def show(word: str, sides: dict[str, Neighbours]) -> None:
    found = {title: neighbours(word) for title, neighbours in sides.items()}
    for (title, pairs), column in zip(found.items(), st.columns(2, gap="large"), strict=True):
        with column:
            display.view(figures.neighbours_view(pairs, title))
    display.text(
        "The nearest words, by the cosine of their vectors. The language model saw no labels: it "
        "learned to score real text above text whose middle word was swapped.",
        "note",
    )


def recorded(word: str) -> None:
    display.labels("Recording", story.data(recording("net-lm")))
    known = networks.recorded_neighbours()
    before = "Before: a chunker’s table, learned from labels alone"
    show(word, {before: known.before, "After the language model": known.after})


def live(word: str) -> None:
    job = own_job()
    if job and job.running:
        with controls.offer("The language model is training"):
            session.follow(lambda: controls.progress(job), own_job)
    elif job and (weights := job.weights):
        display.labels("Trained here", "Synthetic data: the built-in grammar’s sentences")
        before, after = (weights.models[name].neighbours for name in ("before", "after"))
        show(word, {"Before: random vectors": before, "After the language model": after})
    elif networks.has_torch():
        if job and job.state == "failed":
            display.error(session.status(job))
        with controls.offer("Learn embeddings from the built-in grammar’s sentences"):
            st.button("Train a small language model now", type="primary", on_click=train)
    else:
        display.text(session.NO_TORCH, "lead")


def take_suggestion() -> None:
    st.session_state.word, st.session_state.suggestion = st.session_state.suggestion, None


st.session_state.setdefault("word", SUGGESTIONS[0])
with st.container(horizontal=True, vertical_alignment="bottom"):
    word = st.text_input("Type a word", key="word", max_chars=60, width=220).strip()
    st.pills("Or try", SUGGESTIONS, key="suggestion", on_change=take_suggestion, width="stretch")
    sources = ("Recorded", "Trained here, on the built-in corpus")
    source = st.segmented_control("Embeddings", sources, default=sources[0], required=True)
if word:
    (recorded if source == sources[0] else live)(word)
