"""Choosing a preset and its settings, and asking for a model where a page needs weights."""

from dataclasses import Field, fields, replace
from typing import Any, get_args

import streamlit as st

from cst2lib.errors import Cst2Error
from cst2lib.figures import story
from cst2lib.runs import recording_names
from dashboard import display, session
from dashboard.jobs import Job, Weights
from dashboard.scenario import NETWORKS, PIPELINES, TAGGER_CORPORA, Scenario

_CORPUS_NAMES = {
    "auto": "real if it can be had, else built-in",
    "builtin": "built-in (synthetic)",
    "upload": "your upload",
    "same": "the same corpus",
}


def bar(facts: bool = True) -> None:
    """The top row of each page that is about one run. It ends with the run's facts or summary."""
    with st.container(horizontal=True, vertical_alignment="center", key="bar"):
        _presets()
        _settings()
        if facts and (run := session.run()):
            display.labels(session.source(run), story.data(run), story.method(run))
        else:
            display.text(session.scenario().summary, "summary")


def _presets() -> None:
    """The pipeline's presets as buttons; networks, other recordings and kept runs in a list."""
    current = session.scenario().preset
    others = [*NETWORKS, *recording_names(), *session.visitor().runs()]
    others = [name for name in dict.fromkeys(others) if name not in PIPELINES]
    st.session_state.preset = current if current in PIPELINES else None
    st.session_state.other = current if current in others else None
    st.segmented_control(
        "Preset",
        list(PIPELINES),
        key="preset",
        on_change=_pick,
        args=("preset",),
        label_visibility="collapsed",
    )
    st.selectbox(
        "Networks and other runs",
        others,
        key="other",
        on_change=_pick,
        args=("other",),
        placeholder="Networks and other runs",
        label_visibility="collapsed",
        width=215,
    )


def _pick(key: str) -> None:
    now = session.scenario()
    picked = Scenario(st.session_state[key] or now.preset)
    if picked.has_settings and now.corpus in ("builtin", "upload"):
        session.choose(replace(picked, corpus=now.corpus, tagger=now.tagger))
    else:
        session.choose_run(picked.preset)


def _settings() -> None:
    scenario = session.scenario()
    if not scenario.has_settings:
        return
    changed = len(scenario.link()) - 1
    label = f"Settings: {changed} changed" if changed else "Settings"
    key = str(hash(scenario))  # new widgets for a new scenario, so that they start at its values
    popover = st.popover(label, key=f"settings{key}", on_change="rerun")
    if not popover.open:
        return
    with popover, st.form(f"form{key}", border=False, width=680):
        with st.container(horizontal=True, vertical_alignment="center"):
            applied = st.form_submit_button("Apply", type="primary")
            display.text("The link in the address bar keeps these settings.", "note")
        problem = st.container()
        data = _data(scenario, key)
        values, current = {}, scenario.settings
        specs = [spec for spec in fields(current) if spec.name != "task"]
        for spec in specs:
            values[spec.name] = _setting(spec, getattr(current, spec.name), key)
    if applied:
        try:
            session.choose(replace(scenario, **data).with_settings(current.but(**values)))
        except Cst2Error as error:
            with problem:
                display.error(str(error))
        else:
            st.rerun()


def _row(help: str) -> Any:
    control, sentence = st.columns([2, 3], vertical_alignment="bottom")
    with sentence:
        display.text(help, "note")
    return control


def _data(scenario: Scenario, key: str) -> dict[str, Any]:
    choices = {"corpus": (scenario.corpora, "The sentences to train and test on.")}
    if not scenario.is_network:
        choices["tagger"] = (TAGGER_CORPORA, "The corpus whose tags the tagger starts on.")
    return {
        name: _row(help).selectbox(
            name,
            options,
            options.index(getattr(scenario, name)),
            lambda option: _CORPUS_NAMES.get(option, option),
            key=name + key,
        )
        for name, (options, help) in choices.items()
    }


def _setting(spec: Field[Any], value: Any, key: str) -> Any:
    row, key = _row(spec.metadata["help"]), spec.name + key
    if choices := get_args(spec.type):
        return row.selectbox(spec.name, choices, choices.index(value), key=key)
    if isinstance(value, bool):
        return row.toggle(spec.name, value, key=key)
    if isinstance(value, str):
        return row.text_input(spec.name, value, key=key)
    low, high = (type(value)(spec.metadata[end]) for end in ("low", "high"))
    digits = "%g" if isinstance(value, float) else None
    return row.number_input(spec.name, low, high, value, format=digits, key=key)


def progress(job: Job) -> None:
    st.progress(min(job.progress, 1.0))
    display.text(session.status(job))


def nothing_yet() -> None:
    """In place of a page whose run has no snapshot so far."""
    job = session.job()
    if job and job.running:
        progress(job)
    elif session.scenario().trainable:
        display.text(session.status(job) if job else "These settings have no recording.", "lead")
        st.button("Train them now", type="primary", on_click=session.train)
    else:
        display.text(session.NO_TORCH, "lead")


def weights(need_pipeline: bool = False) -> Weights:
    """The visitor's trained model. Without one, offer to train it and end the page there."""
    scenario, job = session.scenario(), session.job()
    usable = scenario.trainable and not (need_pipeline and scenario.is_network)
    if usable and job and (found := job.weights):
        if job.state == "paused":
            display.text(f"Training is paused, near t = {found.run.end.step:,}.", "note")
        return found
    if job and job.running and usable:
        display.text("This page needs weights, and they are being trained.", "lead")
        session.follow(lambda: progress(job))
        st.button("Pause and use them as they are", on_click=_pause_at_next_snapshot, args=(job,))
        st.stop()
    if job and job.state == "failed":
        display.error(session.status(job))
    display.text(
        "This page needs a model’s weights. Recordings hold only curves and counts, and the "
        "server frees weights that are old or unwatched.",
        "lead",
    )
    wanted = scenario if usable else Scenario()
    with st.container(horizontal=True):
        st.button(f"Train {wanted.preset} now", type="primary", on_click=_train, args=(wanted,))
        if wanted.corpus in ("auto", "conll2000"):
            quick = replace(wanted, corpus="builtin")
            st.button("Train it on the built-in corpus (quicker)", on_click=_train, args=(quick,))
    st.stop()


def _pause_at_next_snapshot(job: Job) -> None:
    job.train_to(len(job.run.snapshots) + 1 if job.run else 1)


def _train(scenario: Scenario) -> None:
    session.choose(scenario)
    session.train()
