"""Speed and memory of `cst2 tag` with saved window networks, beside CRFsuite.

    python benchmarks/network_tagging.py FOLDER

Each system is a process of its own that starts, loads its model, and turns CoNLL-2000's test
sentences, many times over, into columns. Models are trained into FOLDER unless they are there.
"""

import subprocess
import sys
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
@click.option("--repeats", default=20, show_default=True, help="Of the test sentences.")
@click.option("--as-peer", is_flag=True, hidden=True)
def main(folder: Path, repeats: int, as_peer: bool) -> None:
    if as_peer:
        return tag_with_crfsuite(folder)
    from pipeline_peer import CrfsuitePipeline

    corpus, text, out = load_corpus("conll2000"), folder / "text.txt", folder / "tagged.txt"
    folder.mkdir(parents=True, exist_ok=True)
    text.write_text("".join(" ".join(s.words) + "\n" for s in corpus.test) * repeats, "utf-8")
    commands = {}
    for preset in PRESETS:
        if not (saved := folder / preset).exists():
            train = [*CST2, "net", "train", "--preset", preset, "--out", str(saved)]
            subprocess.run(train, stdout=sys.stderr, check=True)
        commands[f"Network, {preset}"] = [*CST2, "tag", str(saved), str(text), "--tokenized"]
    if not (folder / "chunk").exists():
        CrfsuitePipeline.train(corpus.train, folder)
    commands["CRFsuite tagger and chunker"] = [sys.executable, __file__, str(folder), "--as-peer"]

    tokens, gold = repeats * sum(map(len, corpus.test)), [s["chunk"] for s in corpus.test]
    click.echo(f"{tokens:,} tokens on {psutil.cpu_count()} cores\n")
    click.echo("| System | F | Tokens a second | Peak MB |\n|---|---|---|---|")
    for name, command in commands.items():
        seconds, megabytes = measure(command, out)
        blocks = out.read_text("utf-8").split("\n\n")[: len(gold)]
        chunks = [[row.split()[-1] for row in block.split("\n")] for block in blocks]
        f1 = score_spans(gold, chunks).f1
        click.echo(f"| {name} | {f1:.2f} | {tokens / seconds:,.0f} | {megabytes:.0f} |")


if __name__ == "__main__":
    main()
