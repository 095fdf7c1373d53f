"""Speed and memory of the pipeline on CoNLL-2000, beside CRFsuite with the same features.

python benchmarks/pipeline.py [--part peer|presets|scale]
"""

import json
import random
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import click
from processes import CST2, measure

from cst2lib import PRESETS, Corpus, Sentence, load_corpus
from cst2lib.scoring import score_spans

Row = Sequence[str]


def train(folder: Path, *arguments: str, **environment: str) -> tuple[float, float, Any]:
    command = [*CST2, "train", *arguments, "--out", str(folder / "model"), "--overwrite", "--json"]
    seconds, megabytes = measure(command, folder / "out", **environment)
    return seconds, megabytes, json.loads((folder / "out").read_text("utf-8"))


def tagging(tag_all: Callable[..., list[Sentence]], corpus: Corpus) -> tuple[float, float]:
    """F and tokens a second, from lists of words to labelled sentences; the median of five."""
    words, times = [sentence.words for sentence in corpus.test], []
    for _ in range(5):
        began = time.perf_counter()
        tagged = tag_all(words)
        times.append(time.perf_counter() - began)
    f1 = score_spans([s["chunk"] for s in corpus.test], [s["chunk"] for s in tagged]).f1
    return f1, sum(map(len, words)) / median(times)


def peer(corpus: Corpus, folder: Path) -> Iterator[Row]:
    from pipeline_peer import CrfsuitePipeline

    from cst2lib import load_model

    quick, cache = ("--preset", "quick", "--corpus", "conll2000"), str(folder / "compiled")
    first, *later = (train(folder, *quick, NUMBA_CACHE_DIR=cache) for _ in range(4))
    seconds, megabytes = (median(run[part] for run in later) for part in (0, 1))
    peer_seconds, peer_megabytes = measure(
        [sys.executable, __file__, "--as-peer", str(folder)], folder / "out"
    )
    f1, speed = tagging(load_model(folder / "model").tag_all, corpus)
    peer_f1, peer_speed = tagging(CrfsuitePipeline(folder).tag_all, corpus)
    yield "", "`quick`", "CRFsuite", "Times as fast"
    yield "F", f"{f1:.2f}", f"{peer_f1:.2f}", ""
    yield (
        "Files to saved model, seconds",
        f"{seconds:.1f}",
        f"{peer_seconds:.1f}",
        f"{peer_seconds / seconds:.1f}",
    )
    yield (
        "Tagging, tokens a second",
        f"{speed:,.0f}",
        f"{peer_speed:,.0f}",
        f"{speed / peer_speed:.1f}",
    )
    yield "Peak MB in training", f"{megabytes:.0f}", f"{peer_megabytes:.0f}", ""
    yield "Compiling, first run only, seconds", f"{first[0] - seconds:.1f}", "", ""


def presets(corpus: Corpus, folder: Path) -> Iterator[Row]:
    train(folder, "--preset", "quick", "--corpus", "builtin")  # so that the kernel is compiled
    yield "Preset, with its control", "Seconds", "Peak MB"
    for name in PRESETS:
        seconds, megabytes, _ = train(folder, "--preset", name, "--corpus", "conll2000")
        yield f"`{name}`", f"{seconds:.1f}", f"{megabytes:.0f}"


def copies(sentences: Sequence[Sentence], count: int) -> Iterator[str]:
    """Each further copy respells a twentieth of its words, so that the vocabulary keeps growing."""
    rng = random.Random(0)
    for copy in range(count):
        for sentence in sentences:
            for word, tag, label in zip(
                sentence.words, sentence["pos"], sentence["chunk"], strict=True
            ):
                yield f"{chr(96 + copy) * (copy > 0 and rng.random() < 0.05)}{word} {tag} {label}\n"
            yield "\n"


def scale(corpus: Corpus, folder: Path) -> Iterator[Row]:
    files = {name: folder / f"{name}.txt" for name in ("train", "test", "text")}
    files["test"].write_text("".join(copies(corpus.test, 1)), "utf-8")
    yield "Size", "Training, seconds", "Peak MB", "`cst2 tag`, seconds", "Peak MB"
    for count in (1, 10):
        files["train"].write_text("".join(copies(corpus.train, count)), "utf-8")
        files["text"].write_text(
            "".join(" ".join(s.words) + "\n" for s in corpus.train) * count, "utf-8"
        )
        trained = train(
            folder,
            "--preset",
            "quick",
            "--train",
            str(files["train"]),
            "--test",
            str(files["test"]),
        )
        if count == 1:  # the same model tags both texts
            (folder / "model").rename(folder / "tagger")
        tagged = measure(
            [*CST2, "tag", str(folder / "tagger"), str(files["text"]), "--tokenized"],
            folder / "out",
        )
        yield (
            f"{count} ×",
            f"{trained[0]:.1f}",
            f"{trained[1]:.0f}",
            f"{tagged[0]:.1f}",
            f"{tagged[1]:.0f}",
        )


PARTS = {part.__name__: part for part in (peer, presets, scale)}


@click.command(help=__doc__)
@click.option("--part", "parts", type=click.Choice(list(PARTS)), multiple=True, default=list(PARTS))
@click.option("--as-peer", type=click.Path(path_type=Path), hidden=True)
def main(parts: Sequence[str], as_peer: Path | None) -> None:
    corpus = load_corpus("conll2000")
    if as_peer:
        from pipeline_peer import CrfsuitePipeline

        return CrfsuitePipeline.train(corpus.train, as_peer)
    for part in parts:
        with TemporaryDirectory() as folder:
            head, *rows = PARTS[part](corpus, Path(folder))
        for row in (head, ["---"] * len(head), *rows):
            click.echo(f"| {' | '.join(row)} |")
        click.echo()


if __name__ == "__main__":
    main()
