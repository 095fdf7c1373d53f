"""A lesson in real JupyterLab, started by `cst2 lab`: formulas render and a widget redraws."""

import os
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

PATIENCE = 180  # seconds: a loaded machine is slow, not wrong
MARK = "plot => plot.layout.shapes[0].x0"


def wait_for_port(port, server):
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.2)
    pytest.fail("JupyterLab did not start")


@pytest.fixture
def lab(tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    private = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    options = ["--no-browser", "--ip=127.0.0.1", f"--port={port}", "--expose-app-in-browser"]
    server = subprocess.Popen(
        [sys.executable, "-m", "cst2lib", "lab", "--folder", tmp_path / "lessons", *options],
        env=os.environ | {name: str(tmp_path / name) for name in private} | {"JUPYTER_TOKEN": "t"},
    )
    try:
        wait_for_port(port, server)
        yield f"http://127.0.0.1:{port}"
    finally:
        if server.poll() is None:
            for process in [*psutil.Process(server.pid).children(True), server]:
                process.kill()
        server.wait()


def test_moving_a_widget_changes_its_figure(lab, chromium):
    with chromium.new_page(viewport={"width": 1280, "height": 900}) as page:
        page.set_default_timeout(1000 * PATIENCE)
        asked = []
        page.on("request", lambda request: asked.append(urlsplit(request.url)))
        page.goto(f"{lab}/lab/tree/02-one-node.ipynb?token=t")
        page.locator(".jp-MarkdownOutput mjx-container").first.wait_for()
        page.wait_for_function(
            "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
        )
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")

        page.evaluate(
            """() => {
                const notebook = jupyterapp.shell.currentWidget.content;
                const isWidget = cell => cell.model.sharedModel.source.includes('def draw_blame');
                return notebook.scrollToItem(notebook.widgets.findIndex(isWidget), 'start');
            }"""
        )
        widget = page.locator(".widget-vbox", has=page.get_by_text("θ₁", exact=True))
        plot = widget.locator(".js-plotly-plot")
        expect(plot.locator(".scatterlayer .trace")).to_have_count(2, timeout=1000 * PATIENCE)
        expect(widget).to_contain_text("−0.0529")  # δ, as worked by hand in the lesson
        assert plot.evaluate(MARK) == 1

        widget.locator(".noUi-handle").press("Home")
        page.wait_for_function(f"plot => ({MARK})(plot) == -10.5", arg=plot.element_handle())
        expect(widget).to_contain_text("−2.75e−05", timeout=1000 * PATIENCE)

        assert page.locator("mjx-merror, .jp-OutputArea-error").count() == 0
        assert {url.hostname for url in asked if url.scheme.startswith("http")} == {"127.0.0.1"}
