"""Your data: upload labelled files, see how they were read, and train on them."""

from typing import Any

import streamlit as st

from cst2lib import figures
from cst2lib.corpus import Reading, example_sentences, read_file
from dashboard import display, session
from dashboard.room import ROOM
from dashboard.scenario import NETWORKS, PIPELINES, Scenario, title, uploaded_corpus

COLUMNS = {
    "word": "Words",
    "pos": "POS tags",
    "chunk": "Chunks or entities",
    "sentence": "Sentence",
}
STARTS = {
    "its own POS column": {},
    "the tags of ud-ewt (English)": {"tagger": "ud-ewt"},
    "the tags of conll2000 (English)": {"tagger": "conll2000"},
    "the tags of the built-in corpus (synthetic English)": {"tagger": "builtin"},
    "random weights": {"start": "random"},
}


def read(files: list[Any], columns: dict[str, str]) -> None:
    """Only an upload's bytes reach the reader, never a path. A refusal keeps the earlier upload."""
    asked = ([file.file_id for file in files], columns)
    if st.session_state.get("read") != asked:
        readings = tuple(read_file(file.getvalue(), columns, name=file.name) for file in files)
        ROOM.accept(session.visitor(), readings)
        st.session_state.read = asked


def offer_training(readings: tuple[Reading, ...]) -> None:
    layers = readings[0].layers
    task = next((layer for layer in ("srl", "chunk", "ner", "pos") if layer in layers), "chunk")
    for note in uploaded_corpus(readings, task).notes:
        display.text(note, "note")
    presets = [*PIPELINES] if task == "chunk" else []
    presets += [name for name, settings in NETWORKS.items() if settings.task == task]
    if "pos" not in layers and task == "chunk":
        display.text("There is no POS column: borrow a tagger, or start one at random.", "note")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        link = {
            "preset": st.selectbox("Preset", presets, format_func=title, width=200),
            "corpus": "upload",
        }
        if link["preset"] in PIPELINES:
            starts = list(STARTS)["pos" not in layers :]
            link |= STARTS[st.selectbox("The tagger starts on", starts)]
        scenario = Scenario.from_link(link)
        if st.button("Train on it", type="primary", disabled=not scenario.trainable):
            session.choose(scenario)
            session.reset()
            session.train()
            st.switch_page("views/watch.py")
    if not scenario.trainable:
        display.text(session.NO_TORCH)


left, right = st.columns(2, gap="large")
with left:
    display.text("Train on your own labelled sentences", "heading")
    display.text(
        "CoNLL columns, CoNLL-U, an annotation tool’s export, or a spreadsheet’s CSV with a "
        "sentence column; gzipped or not. It stays in the server’s memory, for you alone."
    )
    train, test = st.file_uploader("Training file"), st.file_uploader("Test file (optional)")
    with st.expander("Name the columns"), st.container(horizontal=True):
        typed = {
            role: st.text_input(name, placeholder="automatic", max_chars=80, width=120).strip()
            for role, name in COLUMNS.items()
        }
        display.text("A number from 1, or a heading. 0 means that there is no such column.", "note")
with right:
    readings: tuple[Reading, ...] = ()
    with display.problems():
        if train:
            named = {role: column for role, column in typed.items() if column}
            read([file for file in (train, test) if file], named)
        readings = session.visitor().upload
    if readings:
        display.text("How it was read", "heading")
        for reading in readings:
            display.text("\n".join(reading.describe()), "lines")
        display.view(figures.table(*readings[0].preview(8)), "tight")
    elif not train:
        display.text("A file can be as plain as this", "heading")
        display.text("A word on each line, and a blank line after each sentence.", "note")
        example = example_sentences()[0]
        rows = zip(example.words, example["pos"], example["chunk"], strict=True)
        display.view(figures.table(("word", "POS tag (optional)", "chunk or entity"), rows))
if readings:
    with left, display.problems():
        offer_training(readings)
