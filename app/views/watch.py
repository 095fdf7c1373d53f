"""Watch it train: the whole story on one screen."""

from typing import Any

import streamlit as st

from cst2lib.figures.board import board
from cst2lib.runs import Run
from dashboard import controls, display, session


@st.cache_resource(max_entries=60, show_spinner=False)
def laid_out(identity: str, snapshots: int, _run: Run, _like: Run | None) -> dict[str, Any]:
    return board(_run, _like)


def obey() -> None:
    command = st.session_state.player.command or {}
    if command.get("reset"):
        session.reset()
    elif "snapshots" in command and isinstance(command["snapshots"], int | None):
        session.train(command["snapshots"])


def player() -> None:
    scenario, job, run = session.scenario(), session.job(), session.run()
    identity = job.id if job else str(scenario.link())
    data: dict[str, Any] = {"frames": []}
    if run:
        like = scenario.recording()
        owner = "" if run is like else st.session_state.token
        like = like if like and like.corpus == run.corpus else None
        data |= laid_out(owner + identity, len(run.snapshots), run, like)
    data |= {"id": identity, "source": session.source(run)}
    if job:
        data |= {"growing": job.active, "running": job.running, "progress": job.progress}
        data |= {"autoplay": job.snapshots_wanted is None, "status": session.status(job)}
        data |= {"resettable": True, "trainable": job.state in ("stopped", "failed")}
        data["problem"] = job.state == "failed"
        data["notes"] = " ".join(job.notes)
    elif scenario.trainable:
        data |= {"trainable": True, "status": "" if run else "Press Play to train these settings."}
    elif scenario.is_network:
        data["status"] = session.NO_TORCH
    display.mount("player", data, on_command_change=obey)


controls.bar(facts=False)
session.follow(player)
