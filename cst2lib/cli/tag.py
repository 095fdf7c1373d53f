"""`cst2 tag`"""

import codecs
import io
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from cst2lib import storage
from cst2lib.corpus import Sentence, tokenize
from cst2lib.errors import Cst2Error

MAX_LINE_CHARACTERS = 100_000
_BATCH_BYTES = 2**18  # tagging is far faster on many sentences at once


def _load(folder: Path) -> Any:
    if storage.kind_of(folder / storage.MODEL_FILE) == "network":
        from cst2lib.networks import load_network

        return load_network(folder)
    from cst2lib.pipeline.model import load_model

    return load_model(folder)


def _batches(file: io.BufferedReader, encoding: str) -> Iterator[list[str]]:
    """The whole lines that have arrived so far, so that a slow pipe gets its answers at once."""
    rest, line = "", 1
    try:
        decoder = codecs.getincrementaldecoder(encoding)()
        while block := file.read1(_BATCH_BYTES):
            *lines, rest = re.split("\r\n?|\n", rest + decoder.decode(block))
            for number, text in enumerate([*lines, rest], line):
                if len(text) > MAX_LINE_CHARACTERS:
                    raise Cst2Error(
                        f"Line {number} has over {MAX_LINE_CHARACTERS:,} characters. "
                        "Put one sentence on each line."
                    )
            line += len(lines)
            yield lines
        yield [rest + decoder.decode(b"", final=True)]
    except UnicodeError as error:
        raise Cst2Error(
            f"The input is not {encoding.removesuffix('-sig')} text. Save it as UTF-8, or name its "
            "encoding, as in --encoding cp1252 or --encoding utf-16."
        ) from error


def _columns(sentence: Sentence) -> str:
    rows = zip(sentence.words, *sentence.layers.values(), strict=True)
    return "".join(" ".join(row) + "\n" for row in rows) + "\n"


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.argument("file", type=click.File("rb"), default="-")
@click.option("--tokenized", is_flag=True, help="Split at spaces only.")
@click.option("--encoding", default="utf-8-sig", help="Of the input.  [default: UTF-8]")
def command(folder: Path, file: io.BufferedReader, tokenized: bool, encoding: str) -> None:
    """Label text, one sentence a line, with the model saved in DIR.

    Reads FILE or standard input. Prints a word and its labels on each line, and a blank line after
    each sentence.
    """
    try:
        "".encode(encoding)
    except LookupError as error:
        raise click.BadParameter(str(error), param_hint="--encoding") from error
    model = _load(folder)
    split = re.compile(r"[^ \t]+").findall if tokenized else tokenize
    for lines in _batches(file, encoding):
        labelled = model.tag_all([words for words in map(split, lines) if words])
        sys.stdout.buffer.write("".join(map(_columns, labelled)).encode())
        sys.stdout.buffer.flush()
