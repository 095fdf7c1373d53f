"""`cst2 lab`."""

import os
from pathlib import Path
from typing import Any

import click

from cst2lib.resources import bundled
from cst2lib.storage import atomic_write

_NEWS_PLUGIN = "@jupyterlab/apputils-extension:announcements"


@click.command(context_settings={"ignore_unknown_options": True})
@click.option(
    "--folder",
    type=click.Path(file_okay=False, path_type=Path),
    default="cst2-lessons",
    show_default=True,
    help="Where your copies of the lessons are kept.",
)
@click.option("--copy-only", is_flag=True, help="Copy the lessons, and do not start JupyterLab.")
@click.argument("jupyter_options", nargs=-1, type=click.UNPROCESSED)
def command(folder: Path, copy_only: bool, jupyter_options: tuple[str, ...]) -> None:
    """Open the course in JupyterLab, on your own copies of the lessons.

    A lesson that is already in the folder is never overwritten. Other options, such as --port
    and --no-browser, go to JupyterLab.
    """
    lessons = sorted(bundled("notebooks").glob("*.ipynb"))
    missing = [lesson for lesson in lessons if not os.path.lexists(folder / lesson.name)]
    for lesson in missing:
        with atomic_write(folder / lesson.name) as file:
            file.write(lesson.read_bytes())
    click.echo(f"The lessons are in {folder.resolve()} ({len(missing)} newly copied).")
    if len(missing) < len(lessons):
        click.echo(
            "Your work is kept. For a fresh copy of a lesson, rename yours and run this again."
        )
    if not copy_only:
        _launch(folder, lessons[0].name, jupyter_options)


def _launch(folder: Path, first_lesson: str, options: tuple[str, ...]) -> None:
    from jupyterlab.labapp import LabApp

    os.environ.update(
        {
            name: os.path.abspath(os.path.expanduser(path))  # kernels start in `folder`
            for name in ("CST2_DATA", "CST2_CACHE")
            if (path := os.environ.get(name))
        }
    )
    ours = [
        f"--ServerApp.root_dir={folder.resolve()}",
        f"--LabApp.default_url=/lab/tree/{first_lesson}",
        "--LabApp.extension_manager=readonly",  # the usual one asks the internet
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0 and "--allow-root" not in options:
        ours.append("--allow-root")  # as in a container, where there is no other user
    LabApp.serverapp_config["tornado_settings"] = {"page_config_hook": _without_news}
    LabApp.launch_instance([*ours, *options])


def _without_news(handler: Any, page: dict[str, Any]) -> dict[str, Any]:
    """The plugin asks the internet for news and updates, and puts a question over the lesson."""
    return {**page, "disabledExtensions": [*page.get("disabledExtensions", ()), _NEWS_PLUGIN]}
