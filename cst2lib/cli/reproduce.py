"""`cst2 reproduce`"""

from pathlib import Path

import click
from joblib import cpu_count

from cst2lib import storage
from cst2lib.experiments import EXPERIMENTS, experiment, report
from cst2lib.experiments.sweep import Sweep

_NAMES = [name for section in EXPERIMENTS.values() for name in section]
_DEFAULT_WORKERS = 2  # each may need over a gigabyte


@click.command(epilog="NAME is one of: " + ", ".join(_NAMES) + ".")
@click.argument("names", metavar="[NAME]...", nargs=-1, type=click.Choice(_NAMES))
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="reproduced",
    show_default=True,
    help="The folder for results, recordings and finished jobs.",
)
@click.option(
    "--workers",
    type=click.IntRange(1),
    default=min(_DEFAULT_WORKERS, cpu_count()),
    help="Jobs at a time.  [default: 2]",
)
@click.option("--scheduler", metavar="ADDRESS", help="Send the jobs to a Dask cluster.")
@click.option("--device", default="cpu", show_default=True, help="For networks: cpu or cuda.")
@click.option("--tiny", is_flag=True, help="A trial run on the built-in corpus, saved in OUT/tiny.")
def command(
    names: tuple[str, ...], out: Path, workers: int, scheduler: str | None, device: str, tiny: bool
) -> None:
    """Train the papers' tables and figures again: those named, or all of them, which takes hours.

    Finished jobs are kept, so repeat an interrupted command to go on. Delete OUT/.jobs to start
    afresh.
    """
    sweep = Sweep(out / "tiny" if tiny else out, tiny, workers, scheduler, device)
    if tiny:
        click.echo("A tiny run on synthetic data: its figures and verdicts mean nothing.\n")
    for name in names or _NAMES:
        result = experiment(name)(sweep)
        result.save(sweep.out)
        with storage.atomic_write(sweep.out / "results.md") as file:
            file.write(report.page(sweep.out).encode())
        click.echo(report.markdown(result))
    click.echo(f"Saved in {sweep.out}")
