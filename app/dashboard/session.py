"""Between Streamlit's session and the room: this visitor, their scenario and their job."""

import uuid
from collections.abc import Callable
from functools import partial

import streamlit as st

from cst2lib.errors import Cst2Error
from cst2lib.runs import Run, recording_names
from dashboard.jobs import Job
from dashboard.room import ROOM, Visitor
from dashboard.scenario import Scenario

COOKIE = "cst2_visitor"
POLL_SECONDS = 0.6
NO_TORCH = "Training a network needs PyTorch, which is not installed: pip install torch"


def visitor() -> Visitor:
    """Known by a cookie and not by the link, so that sharing a link shares no run."""
    if "token" not in st.session_state:
        st.session_state.token = st.context.cookies.get(COOKIE) or uuid.uuid4().hex
    return ROOM.visit(st.session_state.token)


def read_link() -> None:
    """Take the scenario from the address, and put it back there: a change of page clears it."""
    link = st.query_params.to_dict() or st.session_state.get("link", visitor().link)
    usable = Scenario()
    try:
        asked = Scenario.from_link(link)
        if not (asked.has_settings or asked.preset in {*recording_names(), *visitor().runs()}):
            raise Cst2Error(f"No preset, recording or run of yours is called {asked.preset!r}.")
        usable = asked
    finally:
        choose(usable)


def choose(scenario: Scenario) -> None:
    st.session_state.scenario = scenario
    st.session_state.link = visitor().link = scenario.link()
    if st.query_params.to_dict() != scenario.link():
        st.query_params.from_dict(scenario.link())


def choose_run(name: str) -> None:
    """Show a recording or one of the visitor's runs, with its weights if it still has them."""
    kept = visitor().kept.get(name)
    subject = next((subject for subject, job in visitor().jobs.items() if job is kept), None)
    choose(subject if isinstance(subject, Scenario) else Scenario(name))


def scenario() -> Scenario:
    return st.session_state.scenario


def job() -> Job | None:
    return visitor().jobs.get(scenario())


def begun() -> Job | None:
    """The job, unless it is still in the queue."""
    current = job()
    return current if current and current.state != "queued" else None


def run() -> Run | None:
    """What the pages show: the visitor's own run of this scenario, or else its recording."""
    if live := begun():
        return live.run
    return visitor().runs().get(scenario().preset) or scenario().recording()


def source(run: Run | None) -> str:
    if live := begun():
        return {"training": "Live", "paused": "Live, paused"}.get(live.state, "Trained here")
    return "" if run is None else "Recording" if run.recorded else "Saved run"


def train(snapshots: int | None = None) -> None:
    """Train this scenario until it has that many snapshots, starting it if need be."""
    current, who = job(), visitor()
    if current and current.active:
        current.train_to(snapshots)
    elif snapshots != 0 and scenario().trainable:
        build = partial(scenario().trainer, who.upload)
        ROOM.submit(who, scenario().preset, scenario(), build, snapshots)


def reset() -> None:
    if current := visitor().jobs.pop(scenario(), None):
        current.stop()


def status(job: Job) -> str:
    if job in (queue := ROOM.queue()):
        return f"Waiting to train: number {queue.index(job) + 1} of {len(queue)} in the queue."
    if job.state == "training" and job.run and not job.run.snapshots:
        return f"Before t = 0. {job.message}"
    return {
        "paused": "Paused.",
        "done": "Training has finished.",
        "failed": f"Training failed. {job.message}",
    }.get(job.state, job.message)


def follow(draw: Callable[[], None], watched: Callable[[], Job | None] = job) -> None:
    """Draw now, and again and again for as long as the job is running."""

    def is_running() -> bool:
        current = watched()
        return current is not None and current.running

    polling = is_running()

    @st.fragment(run_every=POLL_SECONDS if polling else None)
    def redraw() -> None:
        if is_running() != polling:
            st.rerun()
        draw()

    redraw()
