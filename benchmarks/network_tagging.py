"""Speed and memory of `cst2 tag` with saved window networks, beside CRFsuite.

    python benchmarks/network_tagging.py FOLDER

Each system is a process of its own that starts, loads its model, and turns CoNLL-2000's test
sentences, many times over, into columns. The models are first trained into FOLDER.
"""

import sys
import time
from pathlib import Path

import click
import psutil
from processes import CST2, measure

from cst2lib import load_corpus
from cst2lib.scoring import score_spans

PRESETS = ("wll", "sll", "best")


def tag_with_crfsuite(folder: Path) -> None:
    from pipeline_peer import CrfsuitePipeline

    peer = CrfsuitePipeline(folder)
    with (folder / "text.txt").open(encoding="utf-8") as file:
        for line in file:
            (tagged,) = peer.tag_all([line.split()])
            rows = zip(tagged.words, *tagged.layers.values(), strict=True)
            sys.stdout.write("".join(" ".join(row) + "\n" for row in rows) + "\n")


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--repeats", default=10, show_default=True, help="Of the test sentences.")
@click.option("--as-peer", is_flag=True, hidden=True)
def main(folder: Path, repeats: int, as_peer: bool) -> None:
    if as_peer:
        return tag_with_crfsuite(folder)
    from pipeline_peer import CrfsuitePipeline

    corpus, text, out = load_corpus("conll2000"), folder / "text.txt", folder / "tagged.txt"
    folder.mkdir(parents=True, exist_ok=True)
    text.write_text("".join(" ".join(s.words) + "\n" for s in corpus.test) * repeats, "utf-8")
    commands, training = {}, {}
    for preset in PRESETS:
        name, saved = f"Network, {preset}", str(folder / preset)
        train = [*CST2, "net", "train", "--preset", preset, "--out", saved, "--overwrite"]
        training[name], _ = measure(train, out)
        commands[name] = [*CST2, "tag", saved, str(text), "--tokenized"]
    name, began = "CRFsuite tagger and chunker", time.perf_counter()
    CrfsuitePipeline.train(corpus.train, folder)
    training[name] = time.perf_counter() - began
    commands[name] = [sys.executable, __file__, str(folder), "--as-peer"]

    tokens, gold = repeats * sum(map(len, corpus.test)), [s["chunk"] for s in corpus.test]
    click.echo(f"{tokens:,} tokens on {psutil.cpu_count()} cores\n")
    click.echo(
        "| System | F | Training seconds | Tokens a second | Peak MB |\n|---|---|---|---|---|"
    )
    for name, command in commands.items():
        seconds, megabytes = measure(command, out)
        blocks = out.read_text("utf-8").split("\n\n")[: len(gold)]
        chunks = [[row.split()[-1] for row in block.split("\n")] for block in blocks]
        f1 = score_spans(gold, chunks).f1
        figures = f"{f1:.2f} | {training[name]:.0f} | {tokens / seconds:,.0f} | {megabytes:.0f}"
        click.echo(f"| {name} | {figures} |")


if __name__ == "__main__":
    main()
