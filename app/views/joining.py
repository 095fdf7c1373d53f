"""Joining: four ways to give a chunking network a tagger, and what each does to the tags."""

import streamlit as st

from cst2lib import figures
from cst2lib.experiments import load_result
from cst2lib.figures import story
from dashboard import display, session
from dashboard.scenario import WAYS, Scenario, recording

runs = {title: recording(f"joining-{way}") for way, title in WAYS.items()}
display.text("Four ways to join a tagger to a chunker: same networks, same steps", "heading")
display.labels("Recordings of one seed", story.data(runs["no tagger"]))
left, right = st.columns(2, gap="large")
with left:
    display.chart("f", figures.overlay(runs, "f1"), 400)
with right:
    display.chart("tags", figures.overlay(runs, "pos_accuracy"), 400)
with st.container(horizontal=True, vertical_alignment="center"):
    way = st.segmented_control(
        "Way",
        list(WAYS),
        default="consolidation",
        required=True,
        format_func=WAYS.__getitem__,
        label_visibility="collapsed",
    )
    if st.button("Replay it"):
        session.choose(Scenario(f"joining-{way}"))
        st.switch_page("views/watch.py")
    if st.button("See where its tags go", disabled=way == "none"):
        session.choose(Scenario(f"joining-{way}"))
        st.switch_page("views/tags.py")
    live = Scenario.from_link({"preset": "net-chunk-sll", "joining": way})
    if st.button("Train it here, from scratch", disabled=not live.trainable):
        session.choose(live)
        session.train()
        st.switch_page("views/watch.py")
display.view(figures.result_view(load_result("joining")))
