"""The one reader of labelled files: CoNLL columns, CoNLL-U, spreadsheets and tools' exports."""

import re
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from cst2lib.corpus import labels, limits
from cst2lib.corpus.columns import Columns, choose_columns, named_headings
from cst2lib.corpus.decoding import Source, Text, read_text
from cst2lib.corpus.roles import UnbalancedBrackets, role_labels
from cst2lib.corpus.schemes import convert
from cst2lib.corpus.sentences import Sentence
from cst2lib.corpus.table import Table, read_table
from cst2lib.errors import Cst2Error

SPAN_LAYERS = ("chunk", "ner", "srl")
_TRIAL_CHARACTERS = 2**20


@dataclass(frozen=True)
class Reading:
    """A file's sentences, and how they were read."""

    name: str
    sentences: tuple[Sentence, ...] = field(repr=False)
    format: str
    encoding: str
    columns: Mapping[str, int]  # the column of each role, counted from 1
    headings: tuple[str, ...]  # of every column; its number, where the file has no header
    scheme: str | None  # of the "chunk" column in the file
    warnings: tuple[str, ...]

    @property
    def layers(self) -> tuple[str, ...]:
        return tuple(self.sentences[0].layers)

    def counts(self, layer: str) -> Counter[str]:
        """How many spans of each kind a layer has, or for "pos" how many words have each tag."""
        cells = (cell for sentence in self.sentences for cell in sentence.layers.get(layer, ()))
        if layer in SPAN_LAYERS:
            return Counter(cell[2:] for cell in cells if cell[0] == "B")
        return Counter(cells)

    def summary(self) -> dict[str, Any]:
        words = [word for sentence in self.sentences for word in sentence.words]
        chunks = self.counts("chunk")
        return {
            **{"sentences": len(self.sentences), "tokens": len(words), "chunks": chunks.total()},
            **{"format": self.format, "encoding": self.encoding, "columns": dict(self.columns)},
            **{"scheme": self.scheme, "types": sorted(chunks), "warnings": list(self.warnings)},
            "labels": sorted({x for s in self.sentences for x in s.layers.get("chunk", ())}),
            "words": words,
            "pos": [tag for sentence in self.sentences for tag in sentence.layers.get("pos", ())],
        }

    def describe(self) -> list[str]:
        """Lines of plain text for the user, without the warnings."""
        unit = "verbs with roles" if "srl" in self.layers else "sentences"
        words = sum(map(len, self.sentences))
        lines = [
            f"{self.name}: {self.format}, in {self.encoding}",
            f"{unit}: {len(self.sentences):,}; words: {words:,}",
        ]
        for role in dict.fromkeys([*self.columns, *self.layers]):
            line = f"{role}: the columns of brackets"
            if number := self.columns.get(role):
                heading = self.headings[number - 1]
                line = f"{role}: column {number}" + f" ({heading})" * (heading != str(number))
            line += f", {self.scheme}" * (role == "chunk")
            if role in ("pos", *SPAN_LAYERS) and (counts := self.counts(role)):
                common = [f"{kind or 'untyped'} {n:,}" for kind, n in counts.most_common(6)]
                others = len(counts) - len(common)
                line += f"; {', '.join(common)}" + (f" and {others} more" if others else "")
            lines.append(line)
        return lines

    def preview(self, count: int = 12) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
        """Headings, and the first `count` words as they were understood."""
        rows = (
            (str(number), *row)
            for number, sentence in enumerate(self.sentences, 1)
            for row in zip(sentence.words, *sentence.layers.values(), strict=True)
        )
        return ("sentence", "word", *self.layers), list(islice(rows, count))


def read_file(
    source: Source, columns: Columns | None = None, *, name: str | None = None
) -> Reading:
    """Read a path, bytes or a binary file, which may be gzipped. `name` is for messages.

    `columns` overrules the choice of columns: {"word": 2, "pos": "UPOS", "ner": 0}.
    """
    text = read_text(source, name)
    if len(text.content) > 10 * _TRIAL_CHARACTERS:
        try:  # so that a large file is refused at once, if its start already passes a limit
            start = text.content[:_TRIAL_CHARACTERS].rpartition("\n")[0]
            parse(text._replace(content=start), columns)
        except limits.OverLimit:
            raise
        except Cst2Error:
            pass  # the cut may have caused it
    return parse(text, columns)


def parse(text: Text, columns: Columns | None = None) -> Reading:
    table = read_table(text, named_headings(columns or {}))
    chosen = choose_columns(table, columns or {})
    table.break_at_changes(chosen)
    _check_sentences(table)
    _check_one_word_a_row(table)

    words = _cells(table, chosen["word"], "word")
    warnings, scheme, layers = _file_warnings(table, text, chosen), None, {}
    for role in (role for role in ("pos", "chunk", "ner", "parse") if role in chosen):
        if role in SPAN_LAYERS:
            layers[role], its_scheme = _as_iob2(table, chosen[role], warnings)
            scheme = its_scheme if role == "chunk" else scheme
        else:
            layers[role] = _cells(table, chosen[role], "POS tag" if role == "pos" else "parse")
    if "pos" in layers:
        _check_variety(table, chosen["pos"])

    sentences = tuple(
        Sentence(words[rows], {role: cells[rows] for role, cells in layers.items()})
        for rows in table.sentences()
    )
    if table.layout.has_roles:
        if not (sentences := tuple(_propositions(table, sentences))):
            raise table.refusal(0, "no column of roles has a verb. Mark each verb as (V*)")
    elif "pos" not in layers and all(set(cells) == {"O"} for cells in layers.values()):
        warnings.append("There are no labels to learn from.")
    numbers = {role: column + 1 for role, column in sorted(chosen.items(), key=lambda x: x[1])}
    headings = table.layout.headings or tuple(str(n + 1) for n in range(len(table.columns)))
    how = table.layout.description
    return Reading(
        text.name, sentences, how, text.encoding, numbers, headings, scheme, (*warnings,)
    )


def span_labels(table: Table, column: int) -> tuple[str, ...]:
    """A column's labels in their standard spelling, and still in the file's scheme."""
    cells = table.columns[column]
    _check_variety(table, column)
    try:
        standard = labels.spellings(dict.fromkeys(cells))
    except labels.BadLabel as error:
        raise table.refusal(cells.index(error.label), str(error)) from error
    return tuple(map(standard.__getitem__, cells))


def _as_iob2(table: Table, column: int, warnings: list[str]) -> tuple[tuple[str, ...], str]:
    cells = span_labels(table, column)
    previous = ["O", *cells[:-1]]
    for start in table.breaks[:-1]:
        previous[start] = "O"
    pairs = Counter(zip(previous, cells, strict=True))
    scheme = labels.scheme_of(pairs)
    strays = {pair for pair in pairs if labels.is_stray(*pair)}
    if labels.lacks_prefixes(set(table.columns[column])):
        scheme = "IO"
        warnings.append(
            f"Column {column + 1} has no B- or I- prefixes, so neighbours of one kind are one span."
        )
    elif strays and scheme != "IOB1":
        row = next(r for r, pair in enumerate(zip(previous, cells, strict=True)) if pair in strays)
        warnings.append(
            f"On line {table.lines[row]}, {cells[row]} continues no span, so it opens one, as in "
            f"conlleval (labels like this: {sum(pairs[pair] for pair in strays):,})."
        )
    if strays or scheme != "IOB2":
        cells = tuple(sys.intern(x) for rows in table.sentences() for x in convert(cells[rows]))
    return cells, scheme


def _cells(table: Table, column: int, what: str) -> tuple[str, ...]:
    cells = table.columns[column]
    for cell in dict.fromkeys(cells):
        if not cell:
            fault = f"the {what} is empty. Fill it in, or delete the row"
            raise table.refusal(cells.index(cell), fault)
        if "\n" in cell:
            fault = f'the {what} runs over several lines. In CSV the word " is written """"'
            raise table.refusal(cells.index(cell), fault)
        if len(cell) > limits.WORD_CHARACTERS:
            fault = f"the {what} is over the limit of {limits.WORD_CHARACTERS:,} characters"
            raise table.excess(cells.index(cell), f"{fault}. Shorten it")
    return cells


def _check_variety(table: Table, column: int) -> None:
    cells = table.columns[column]
    if len(set(cells)) > limits.LABELS:
        raise table.excess(
            cells.index(list(dict.fromkeys(cells))[limits.LABELS]),
            f"column {column + 1} passes the limit of {limits.LABELS:,} different labels. "
            "If it is not a column of labels, name the columns that are",
        )


def _check_sentences(table: Table) -> None:
    for rows in table.sentences():
        if rows.stop - rows.start > limits.SENTENCE_WORDS:
            raise table.excess(
                rows.start,
                f"this sentence is over the limit of {limits.SENTENCE_WORDS:,} words. "
                "Put a blank line between sentences, or name a sentence column",
            )


def _check_one_word_a_row(table: Table) -> None:
    for number, column in enumerate(table.columns, 1):
        cells = column[:20]
        rows = [row for row, cell in enumerate(cells) if labels.is_label_list(cell)]
        if 2 * len(rows) >= len(cells):
            fault = f"column {number} holds a whole sentence's labels. Put one word on each row"
            raise table.refusal(rows[0], fault)


def _file_warnings(table: Table, text: Text, chosen: Mapping[str, int]) -> list[str]:
    warnings = []
    if not text.encoding.startswith("UTF"):
        warnings.append(f"Read as {text.encoding}. If letters look wrong, save the file as UTF-8.")
    words = table.columns[chosen["word"]]
    has_stops = not {".", "!", "?", "。"}.isdisjoint(words[:-2])
    if len(table.breaks) == 2 and (has_stops or len(table.lines) > 100):
        warnings.append("There are no blank lines between sentences, so it is all one sentence.")
    if "sentence" in chosen and (row := _misnumbered(table, chosen)) is not None:
        warnings.append(
            f"On line {table.lines[row]}, {table.columns[chosen['sentence']][row]!r} starts a "
            "sentence, but is unlike the other sentences' numbers or repeats one. Check the cell, "
            "and that the rows are in order."
        )
    if "pos" not in chosen:
        warnings.append("There is no POS column.")
    elif len(set(table.columns[chosen["pos"]])) > 1.5 * len(set(words)):
        warnings.append("Tags vary more than words. If the two are swapped, name the columns.")
    return warnings


def _misnumbered(table: Table, chosen: Mapping[str, int]) -> int | None:
    """The first row whose sentence number looks like a slip, such as #N/A or 7 again after 8."""
    names = {row: table.columns[chosen["sentence"]][row] for row in table.breaks[:-1]}
    shapes = {row: re.sub("[0-9]+", "0", name) for row, name in names.items()}
    usual, count = Counter(shapes.values()).most_common(1)[0]
    seen = set()
    for row, name in names.items():
        if name in seen or (shapes[row] != usual and count > 0.6 * len(names)):
            return row
        if "document" not in chosen:  # each document may count from 1
            seen.add(name)
    return None


def _propositions(table: Table, sentences: tuple[Sentence, ...]) -> Iterator[Sentence]:
    """A sentence for each column of brackets that has a verb."""
    if 2 * sum(s.words.count("-") for s in sentences) > len(table.lines):
        raise table.refusal(0, "there are roles but no words. Put the words in the first column")
    for sentence, rows in zip(sentences, table.sentences(), strict=True):
        cells = [table.role_cells[row] for row in range(rows.start, rows.stop)]
        for position, row in enumerate(cells):
            if len(row) != len(cells[0]):
                fault = "this row and its sentence's first differ in width. Give each verb a column"
                raise table.refusal(rows.start + position, fault)
        for column in zip(*cells, strict=True):
            if any(cell.startswith("(V*") for cell in column):
                try:
                    yield Sentence(sentence.words, {**sentence.layers, "srl": role_labels(column)})
                except UnbalancedBrackets as error:
                    fault = "a role's brackets do not pair up. Write (A0* ... *), with no nesting"
                    raise table.refusal(rows.start + error.position, fault) from error
