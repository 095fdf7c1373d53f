"""`cst2 lab` never loses a student's work."""

import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from cst2lib.cli import main
from cst2lib.resources import bundled

LESSONS = sorted(bundled("notebooks").glob("*.ipynb"))


@pytest.fixture
def launches(tmp_path, monkeypatch):
    launches = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", launches.append)
    return launches


def lab(*arguments):
    return CliRunner().invoke(main, ["lab", *arguments], catch_exceptions=False)


def test_lessons_are_copied_and_never_overwritten(launches):
    lab("--copy-only")
    copies = sorted(Path("cst2-lessons").iterdir())
    assert [copy.read_bytes() for copy in copies] == [file.read_bytes() for file in LESSONS]
    copies[0].write_text("my answers")
    copies[1].unlink()
    assert "1 newly copied" in lab("--copy-only").stdout
    assert copies[0].read_text() == "my answers"
    assert copies[1].read_bytes() == LESSONS[1].read_bytes()
    assert launches == []


def test_jupyterlab_opens_on_the_first_copy(launches, monkeypatch):
    monkeypatch.setenv("CST2_DATA", "corpora")
    lab("--folder", "week 1", "--port", "9000", "--no-browser")
    (options,) = launches
    assert f"--ServerApp.root_dir={Path('week 1').resolve()}" in options
    assert f"--LabApp.default_url=/lab/tree/{LESSONS[0].name}" in options
    assert options[-3:] == ["--port", "9000", "--no-browser"]
    assert os.environ["CST2_DATA"] == str(Path.cwd() / "corpora")  # kernels start elsewhere


def test_a_folder_that_cannot_be_made(launches):
    Path("taken").touch()
    result = lab("--folder", "taken/lessons")
    assert result.exit_code == 1 and "Could not write" in result.stderr
