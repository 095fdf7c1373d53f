"""Chooses what each column of a table is for, from the user's word, its heading or its cells."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from cst2lib.corpus.labels import has_prefixes, holds_spans
from cst2lib.corpus.layout import CONLL_U, HEADINGS, heading_key
from cst2lib.corpus.table import Table
from cst2lib.errors import Cst2Error

Columns = Mapping[str, int | str]  # a role, and its column's number (from 1; 0 is none) or heading
ROLES = ("word", "pos", "chunk", "ner", "parse", "sentence")
_FILLERS = ("", "_", "-", "-X-")
_SAMPLE_ROWS = 2_000


def named_headings(named: Columns) -> list[str]:
    return [column for column in map(str, named.values()) if not _is_number(column)]


def choose_columns(table: Table, named: Columns) -> dict[str, int]:
    """Each role's column, counted from 0. The main column of spans has the role "chunk"."""
    chosen = {role: _position(table, role, str(column)) for role, column in named.items()}
    sample = [column[:_SAMPLE_ROWS] for column in table.columns]
    keys = [heading_key(heading) for heading in table.layout.headings]

    def free() -> list[int]:
        return [column for column in range(len(sample)) if column not in chosen.values()]

    def choose(role: str, candidates: Sequence[int]) -> None:
        chosen.setdefault(role, next(iter(candidates), -1))

    def headed(role: str, among: Sequence[int]) -> list[int]:
        return [c for key in HEADINGS[role] for c in among if keys[c : c + 1] == [key]]

    taken = [c for role in ("pos", "chunk", "ner") for c in headed(role, free())]
    others = [c for c in free() if c not in taken]
    choose("word", headed("word", others) or _word_candidates(table, sample, others))
    if chosen["word"] < 0 or (
        keys and "word" not in named and headed("sentence", [chosen["word"]])
    ):
        raise Cst2Error(f"{table.name} has no column of words. Add one, or name it, as in word=2.")
    words = sample[chosen["word"]]
    if table.layout.headings != CONLL_U:
        counters = [c for c in free() if c < chosen["word"] and _counts_sentences(sample[c])]
        unbroken = len(table.breaks) == 2 or table.layout.separator in ",;"
        choose("sentence", headed("sentence", free()) or (counters[-1:] if unbroken else []))
        choose("document", headed("document", free()) if chosen["sentence"] >= 0 else [])

        # A column of nothing but O comes last.
        spans = sorted(
            (c for c in free() if holds_spans(sample[c])), key=lambda c: _is_flat(sample[c])
        )
        phrases = headed("chunk", spans or free()) or _phrase_columns(sample, spans)
        entities = headed("ner", spans or free()) or [c for c in spans if c not in phrases]
        choose("chunk", phrases or entities)
        if phrases or "chunk" in named:
            choose("ner", [c for c in entities if c in free()])
    else:
        spans = []
    trees = [c for c in free() if any(re.match(r"\(\w+\(.*\*", cell) for cell in sample[c])]
    choose("parse", trees[-1:] if table.layout.has_roles else [])
    tags = [c for c in free() if c not in spans and _may_be_tags(sample[c], words)]
    varied = [c for c in tags if _repeats(sample[c]) < 0.8 * len(words)]  # not a source or author
    choose(
        "pos",
        headed("pos", tags)
        or [c for c in varied if c > chosen["word"] and keys[c : c + 1] != ["lemma"]],
    )
    return {role: column for role, column in chosen.items() if column >= 0}


def _position(table: Table, role: str, column: str) -> int:
    if role not in ROLES:
        raise Cst2Error(f"A column cannot be {role!r}. It can be: {', '.join(ROLES)}.")
    headings, width = table.layout.headings, len(table.columns)
    keys = [heading_key(heading) for heading in headings]
    if _is_number(column) and int(column) <= width:
        return int(column) - 1
    if heading_key(column) in keys and not _is_number(column.lstrip("-")):
        return keys.index(heading_key(column))
    choices = f"1 to {width}" + (f", or one of {', '.join(headings)}" if headings else "")
    raise Cst2Error(f"{table.name} has no column {column!r} for {role}. Choose from {choices}.")


def _is_number(cell: str) -> bool:
    return re.fullmatch(r"[0-9]{1,9}", cell) is not None


def _is_numeric(cells: Sequence[str]) -> bool:
    """Positions, offsets and the like."""
    return all(re.fullmatch(r"\d+([-.:]\d+)?|", cell) for cell in set(cells))


def _is_flat(cells: Sequence[str]) -> bool:
    return len(set(cells)) == 1


def _is_filler(cells: Sequence[str]) -> bool:
    return 2 * sum(cell in _FILLERS for cell in cells) >= len(cells)


def _phrase_columns(sample: list[tuple[str, ...]], spans: list[int]) -> list[int]:
    """Those with English phrases, or else any that come before a column of entities."""
    kinds = {column: {cell[2:].upper() for cell in sample[column]} for column in spans}
    names = [column for column in spans if kinds[column] & {"PER", "LOC", "ORG"}]
    english = [column for column in spans if kinds[column] & {"NP", "VP"}]
    return english or spans[: spans.index(names[0]) if names else 0]


def _repeats(cells: Sequence[str]) -> int:
    return sum(new in ("", old) for old, new in pairwise(cells))


def _counts_sentences(cells: Sequence[str]) -> bool:
    """Whether numbered names, such as 7 or "Sentence: 7", each cover a run of rows."""
    names = set(cells) - {""}
    is_numbered = bool(names) and all(re.search(r"\d", name) for name in names)
    return is_numbered and 2 * _repeats(cells) >= len(cells)


def _word_candidates(table: Table, sample: list[tuple[str, ...]], free: list[int]) -> list[int]:
    def is_bookkeeping(column: int) -> bool:
        cells, later = sample[column], sample[column + 1 :]
        if holds_spans(cells) and has_prefixes(cells):  # some files put the label first
            return bool(later) and not holds_spans(later[-1])
        if all(map(holds_spans, later)) or len(cells) == 1:
            return False
        names_document = _is_numeric(later[0]) and _is_flat(cells[: table.breaks[1]])
        return _is_numeric(cells) or _counts_sentences(cells) or names_document

    return next(([column] for column in free if not is_bookkeeping(column)), free)


def _may_be_tags(cells: Sequence[str], words: Sequence[str]) -> bool:
    pairs = [(cell, word) for cell, word in zip(cells, words, strict=True) if word.isalpha()]
    is_lemma = 2 * sum(cell.lower()[:3] == word.lower()[:3] for cell, word in pairs) > len(pairs)
    is_brackets = all("*" in cell for cell in set(cells))
    return not (_is_filler(cells) or _is_numeric(cells) or is_lemma or is_brackets)
