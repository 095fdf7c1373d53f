"""Compare: live, saved and recorded runs on one chart; downloads; opening a saved run."""

import re
from dataclasses import replace

import streamlit as st

from cst2lib import figures
from cst2lib.errors import Cst2Error
from cst2lib.figures import changes
from cst2lib.figures.board import board
from cst2lib.figures.curves import MEASURES, series
from cst2lib.runs import Run, load_run, recording_names
from dashboard import display, session
from dashboard.scenario import MOST_SNAPSHOTS, recording, title

MOST_COMPARED = len(figures.SERIES)


def available() -> dict[str, Run]:
    return session.visitor().runs() | {name: recording(name) for name in recording_names()}


def label(name: str) -> str:
    return f"{title(name)} (recording)" if name in recording_names() else name


def open_saved() -> None:
    st.session_state.refusal = ""
    try:
        if file := st.session_state.saved:
            session.visitor().keep(*playable(load_run(file)))
    except Cst2Error as error:
        st.session_state.refusal = str(error)


def playable(run: Run) -> tuple[str, Run]:
    if len(run.snapshots) > MOST_SNAPSHOTS + 1:
        raise Cst2Error(f"The dashboard plays up to {MOST_SNAPSHOTS} snapshots; this run has more.")
    try:
        board(run)
    except (ValueError, LookupError) as error:
        raise Cst2Error("The parts of this run do not fit together. Save it again.") from error
    return f"{run.name[:40]}, opened", replace(run, recorded=False)


def chart() -> None:
    runs = available()
    chosen = {label(name): runs[name] for name in st.session_state.compared if name in runs}
    if not chosen:
        display.text("Choose some runs to compare.", "lead")
        return
    measure = st.session_state.measure
    left, right = st.columns(2, gap="medium")
    with left:
        display.chart("overlay", figures.overlay(chosen, measure), 440)
        display.text(remark(chosen, measure), "note")
    with right, st.container(height=480, border=False):
        display.view(changes.runs_table(chosen))


def remark(runs: dict[str, Run], measure: str) -> str:
    if missing := [name for name, run in runs.items() if not series(run, measure)[0]]:
        return f"Not measured for {', '.join(missing)}."
    if len({(run.corpus, run.task) for run in runs.values()}) > 1:
        return "These runs differ in their data or their task, so their scores do not compare."
    if measure == "effective_tags" and len({run.system for run in runs.values()}) > 1:
        return "A pipeline’s is from its activations in training; a network’s, from its test tags."
    has_controls = measure == "f1" and any(run.end.control_f1 for run in runs.values())
    return "A dashed line is the run’s control: its tagger is frozen." * has_controls


def files(names: list[str]) -> None:
    name = st.selectbox("Run", names, format_func=label, label_visibility="collapsed", width=270)
    who, stem = session.visitor(), re.sub(r"\W+", "-", name).strip("-") or "run"

    def latest() -> Run:  # a live run may have grown since the page was drawn
        return who.runs().get(name) or runs[name]

    for text, suffix, make in (
        ("Download the run", "cst2", lambda: latest().to_bytes()),
        ("Curves as CSV", "csv", lambda: figures.curves_csv(latest()).encode("utf-8-sig")),
        ("Offline replay", "html", lambda: figures.replay_html(latest())),
    ):
        st.download_button(text, make, f"{stem}.{suffix}", on_click="ignore")
    if st.button("Watch it"):
        session.choose_run(name)
        st.switch_page("views/watch.py")


runs = available()
if "compared" not in st.session_state:
    st.session_state.compared, st.session_state.offered = ["paper", "collapse"], set()
if fresh := [name for name in session.visitor().runs() if name not in st.session_state.offered]:
    st.session_state.offered |= set(fresh)  # a new run joins the chart once, unasked
    st.session_state.compared = list(dict.fromkeys([*st.session_state.compared, *fresh[-2:]]))
st.session_state.compared = [n for n in st.session_state.compared if n in runs][-MOST_COMPARED:]
with st.container(horizontal=True, vertical_alignment="bottom"):
    st.multiselect(
        "Runs",
        list(runs),
        key="compared",
        format_func=label,
        max_selections=MOST_COMPARED,
        label_visibility="collapsed",
        placeholder="Choose runs to overlay",
        persist_state="session",
    )
    st.selectbox(
        "Measure",
        list(MEASURES),
        format_func=MEASURES.__getitem__,
        key="measure",
        width=240,
        label_visibility="collapsed",
    )
session.follow(chart)
with st.container(horizontal=True):
    if runs:
        files(list(dict.fromkeys([*reversed(st.session_state.compared), *runs])))
    with st.popover("Open a saved run"):
        st.file_uploader("A downloaded run, or run.cst2", key="saved", on_change=open_saved)
        if st.session_state.get("refusal"):
            display.error(st.session_state.refusal)
