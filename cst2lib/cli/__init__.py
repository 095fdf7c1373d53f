"""The `cst2` command. Each subcommand is the `command` of the module that has its name."""

from importlib import import_module
from typing import Any

import click

from cst2lib.errors import Cst2Error

_COMMANDS = (
    *("app", "lab", "train", "tag", "score", "inspect"),
    *("check", "data", "reproduce", "net", "doctor"),
)


class _Commands(click.Group):
    """Imports only the subcommand that is asked for, and shows our errors without a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in _COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Cst2Error as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="cst2")
def main() -> None:
    """Learn and teach backpropagation through an NLP pipeline."""
