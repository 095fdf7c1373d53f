"""Input at each stated limit is read, and input past it is refused."""

import gzip
import io
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from cst2lib.corpus import limits, read_file, reader
from cst2lib.errors import Cst2Error

FILES = {
    "SENTENCE_WORDS": lambda n: "otter NN B-NP\n" * n,
    "WORD_CHARACTERS": lambda n: f"{'o' * n} NN B-NP\n",
    "LABELS": lambda n: "".join(f"otter NN B-X{kind}\n\n" for kind in range(n)),
    "LINE_CHARACTERS": lambda n: f"{'#' * n}\notter NN B-NP\n",
    "COLUMNS": lambda n: "word,pos" + ",x" * (n - 2) + "\notter,NN\n",
}


@pytest.mark.parametrize("name", FILES)
def test_the_limit_is_exact_and_documented(name):
    limit = getattr(limits, name)
    assert read_file(FILES[name](limit).encode()).sentences
    with pytest.raises(Cst2Error, match=rf"^big.txt, line \d+: .*limit of {limit:,} "):
        read_file(FILES[name](limit + 1).encode(), name="big.txt")
    assert f"| {limit:,} " in (Path(__file__).parents[2] / "docs/own-data.md").read_text("utf-8")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_size_is_limited_after_unpacking(pack, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 2**20)
    file = io.BytesIO(pack(b"otter NN B-NP\n\n" * 200_000))
    with pytest.raises(Cst2Error, match="limit of 1 MB"):
        read_file(file)
    assert file.tell() <= 2**20 + 1


def test_a_large_file_is_refused_on_its_start_alone(monkeypatch):
    sizes, parse = [], reader.parse
    monkeypatch.setattr(reader, "parse", lambda t, c: sizes.append(len(t.content)) or parse(t, c))
    with pytest.raises(Cst2Error, match="line 1: this sentence is over the limit"):
        read_file(b"otter NN B-NP\n" * 1_000_000)
    assert max(sizes) <= 2**20


def test_the_cut_that_makes_the_start_causes_no_refusal(monkeypatch):
    monkeypatch.setattr(reader, "_TRIAL_CHARACTERS", 50)
    rows = '1,otter,B-NP,"a note\nof two lines"\n' * 30
    assert len(read_file(f"sentence,word,chunk,notes\n{rows}".encode()).sentences[0]) == 30


def test_a_file_that_would_not_fit_in_memory(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=2**20))
    assert read_file(b"otter NN B-NP\n\n" * 100).sentences
    with pytest.raises(Cst2Error, match="of memory"):
        read_file(b"otter NN B-NP\n\n" * 10_000)
