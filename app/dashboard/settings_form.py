"""The settings behind a preset, each with its sentence of help."""

from dataclasses import Field, fields, replace
from typing import Any, get_args

import streamlit as st

from dashboard import display, session
from dashboard.scenario import TAGGER_CORPORA, Scenario

_GROUPS = METHOD, TRAINING, OURS, DATA = "Method", "Rates and length", "Our additions", "Data"
_WIDTH = 215
_CORPUS_NAMES = {
    "auto": "real if it can be had, else built-in",
    "builtin": "built-in (synthetic)",
    "upload": "your upload",
    "same": "the same corpus",
}


def popover() -> None:
    scenario = session.scenario()
    changed = len(scenario.link()) - 1
    key = str(hash(scenario))  # new widgets for a new scenario, so that they start at its values
    label = f"Settings: {changed} changed" if changed else "Settings"
    opener = st.popover(label, key=f"settings{key}", on_change="rerun")
    if opener.open:
        with opener, st.form(f"form{key}", border=False):
            _form(scenario, key)


def _form(scenario: Scenario, key: str) -> None:
    current, values = scenario.settings, {}
    tabs = dict(zip(_GROUPS, st.tabs(_GROUPS), strict=True))
    grids = {name: tab.container(horizontal=True, gap="small") for name, tab in tabs.items()}
    for spec in fields(current):
        if spec.name != "task":  # the preset's name says it
            with grids[_group(spec)], st.container(width=_WIDTH, gap="xxsmall"):
                values[spec.name] = _setting(spec, getattr(current, spec.name), key)
                display.text(spec.metadata["help"], "help")
    with grids[DATA]:
        data = _data(scenario, key)
    with st.container(horizontal=True, vertical_alignment="center"):
        if not st.form_submit_button("Apply", type="primary"):
            display.text("The link in the address bar then holds these settings.", "note")
            return
        with display.problems():
            session.choose(replace(scenario, **data).with_settings(current.but(**values)))
            st.rerun()


def _group(spec: Field[Any]) -> str:
    if spec.metadata["help"].startswith("Ours"):
        return OURS
    of_training = ("rate", "epoch", "snapshot", "tolerance", "batch", "optimizer", "seed", "spread")
    return TRAINING if any(word in spec.name for word in of_training) else METHOD


def _data(scenario: Scenario, key: str) -> dict[str, Any]:
    choices = {"corpus": (scenario.corpora, "The sentences to train and test on.")}
    if not scenario.is_network:
        choices["tagger"] = (TAGGER_CORPORA, "The corpus whose tags the tagger starts on.")
    chosen = {}
    for name, (options, sentence) in choices.items():
        with st.container(width=2 * _WIDTH, gap="xxsmall"):
            now = options.index(getattr(scenario, name))
            chosen[name] = st.selectbox(name, options, now, _corpus_name, key=name + key)
            display.text(sentence, "help")
    return chosen


def _corpus_name(name: str) -> str:
    return _CORPUS_NAMES.get(name, name)


def _setting(spec: Field[Any], value: Any, key: str) -> Any:
    key = spec.name + key
    if choices := get_args(spec.type):
        return st.selectbox(spec.name, choices, choices.index(value), key=key)
    if isinstance(value, bool):
        return st.toggle(spec.name, value, key=key)
    if isinstance(value, str):
        return st.text_input(spec.name, value, key=key)
    low, high = (type(value)(spec.metadata[end]) for end in ("low", "high"))
    digits = "%g" if isinstance(value, float) else None
    return st.number_input(spec.name, low, high, value, format=digits, key=key)
