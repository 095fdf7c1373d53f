"""Results: the papers' numbers beside ours, and a verdict on each claim."""

from contextlib import suppress

import streamlit as st

from cst2lib import figures
from cst2lib.errors import Cst2Error
from cst2lib.experiments import EXPERIMENTS, Result, load_result
from dashboard import display


def stored(section: str) -> list[Result]:
    found = []
    for name in EXPERIMENTS[section]:
        with suppress(Cst2Error):
            found.append(load_result(name))
    return found


with st.container(horizontal=True, vertical_alignment="center"):
    section = st.segmented_control(
        "Paper",
        list(EXPERIMENTS),
        default=next(iter(EXPERIMENTS)),
        required=True,
        label_visibility="collapsed",
    )
    results = {result.title: result for result in stored(section)}
    title = st.selectbox(
        "Result", ["Every claim and its verdict", *results], label_visibility="collapsed"
    )
if title in results:
    display.result(results[title])
elif results:
    for result in results.values():
        if result.claims:
            display.text(result.title, "heading")
            display.view(figures.claims_view(result.claims))
else:
    display.text("Nothing is stored for this section. cst2 reproduce makes the results.", "lead")
