"""Splits a file's text into columns of cells and into sentences, knowing each row's line."""

import csv
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from cst2lib.corpus import limits
from cst2lib.corpus.decoding import Text
from cst2lib.corpus.labels import is_label
from cst2lib.corpus.layout import (
    CONLL_U,
    DOCUMENT_MARK,
    Layout,
    detect_layout,
    split_line,
    without_padding,
)
from cst2lib.errors import Cst2Error

_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_PROPERTY = re.compile(r"#+ ?[\w. ]+ = ")  # as in "# sent_id = 1"


@dataclass
class Table:
    name: str
    layout: Layout
    columns: list[tuple[str, ...]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)  # the line of the file that each row is on
    breaks: list[int] = field(default_factory=list)  # the rows that start a sentence, then the end
    role_cells: dict[int, list[str]] = field(default_factory=dict)  # by row

    def sentences(self) -> Iterator[slice]:
        return (slice(start, end) for start, end in pairwise(self.breaks))

    def refusal(self, row: int, fault: str) -> Cst2Error:
        return _refusal(self.name, self.lines[row], fault)

    def excess(self, row: int, fault: str) -> Cst2Error:
        return _refusal(self.name, self.lines[row], fault, limits.OverLimit)

    def break_at_changes(self, chosen: Mapping[str, int]) -> None:
        """With a sentence column, a new value in it starts a sentence. An empty cell is a ditto."""
        if "sentence" not in chosen:
            return
        breaks = {0, len(self.lines)}
        for column in (chosen[role] for role in ("sentence", "document") if role in chosen):
            filled = [(row, cell) for row, cell in enumerate(self.columns[column]) if cell]
            breaks.update(
                row for (_, old), (row, new) in pairwise([(0, ""), *filled]) if new != old
            )
        self.breaks = sorted(breaks)


def _refusal(name: str, line: int, fault: str, kind: type[Cst2Error] = Cst2Error) -> Cst2Error:
    return kind(f"{name}, line {line}: {fault}.")


def read_table(text: Text, named: Collection[str] = ()) -> Table:
    content = text.content.replace("\r\n", "\n").replace("\r", "\n")
    if "\ufeff" in content:  # files joined end to end have a byte-order mark each
        content = re.sub(r"(?m)^\ufeff+", "", content)
    if overlong := re.search(rf"\n[^\n]{{{limits.LINE_CHARACTERS + 1}}}", "\n" + content):
        fault = f"over the limit of {limits.LINE_CHARACTERS:,} characters. Put one word on a line"
        line = content.count("\n", 0, overlong.start()) + 1
        raise _refusal(text.name, line, fault, limits.OverLimit)

    layout = detect_layout(content, named)
    if layout.width > limits.COLUMNS:
        fault = f"over the limit of {limits.COLUMNS} columns. Put one word on a line"
        raise _refusal(text.name, layout.skipped or 1, fault, limits.OverLimit)
    limits.check_memory(text.name, len(content), content.count("\n"), layout.width)
    table = Table(text.name, layout, breaks=[0])
    body = (content + "\n").split("\n", layout.skipped)[-1]
    cells = _csv_cells(table, body) if layout.separator in ",;" else _plain_cells(table, body)
    if not cells:
        raise Cst2Error(f"{text.name} holds no words. Put one word and its labels on each line.")
    _end_sentence(table)
    table.columns = [tuple(cells[column :: layout.width]) for column in range(layout.width)]
    return table


def _plain_cells(table: Table, body: str) -> list[str]:
    """The cells of a file with tabs or spaces, row after row."""
    layout, separator = table.layout, table.layout.separator
    is_quoted = separator == "\t" and _is_quoted(body, layout)
    # For speed, each run of rows that need no thought is split at once.
    cell = r'[^ \t\n"]++'
    first = r"\d++" if layout.headings == CONLL_U else rf"(?!#|{DOCUMENT_MARK}|\s){cell}"
    ordinary = "(?!)" if layout.skipped or layout.has_roles else first
    ordinary += (separator + cell) * (layout.width - 1)
    cells: list[str] = []
    number = layout.skipped + 1
    for match in re.finditer(rf"((?:{ordinary}\n)++)(\n?)|(.*)\n", body):
        run, blank, line = match.groups()
        if run:
            cells += map(sys.intern, run[:-1].replace("\n", separator).split(separator))
            table.lines += range(number, number + run.count("\n"))
            if blank:
                _end_sentence(table)
        else:
            row = split_line(line, separator)
            if is_quoted:
                row = [cell[1:-1].replace('""', '"') if '"' in cell else cell for cell in row]
            cells += _accept(table, row, number, line)
        number += match[0].count("\n")
    return cells


def _is_quoted(text: str, layout: Layout) -> bool:
    """Spreadsheets put quotes around some cells even between tabs. Other programs never do."""
    if '"' not in text or layout.headings == CONLL_U:
        return False
    cells = [cell for cell in re.split("[\t\n]", text) if '"' in cell]
    is_sure = layout.skipped or '""""' in cells or '","' in cells or '"O"' in cells
    return bool(is_sure) and all(map(_QUOTED.fullmatch, cells))


def _csv_cells(table: Table, body: str) -> list[str]:
    layout = table.layout
    lines = [line.rstrip(" ") + "\n" for line in body.split("\n")]
    reader = csv.reader(lines, delimiter=layout.separator, skipinitialspace=True, strict=True)
    cells: list[str] = []
    start = 0
    try:
        for row in reader:
            row = [cell.strip(" ") for cell in row]
            cells += _accept(table, row, layout.skipped + start + 1, lines[start])
            start = reader.line_num
    except csv.Error as error:
        fault = 'a quote is not closed where its cell ends. In CSV the word " is written """"'
        raise _refusal(table.name, layout.skipped + start + 1, fault) from error
    return cells


def _end_sentence(table: Table) -> None:
    if table.breaks[-1] != len(table.lines):
        table.breaks.append(len(table.lines))


def _accept(table: Table, row: list[str], number: int, line: str) -> Iterable[str]:
    """The row's cells at the table's width, or none if it holds no word."""
    layout, width, written = table.layout, table.layout.width, len(row)
    if layout.separator == "\t" and written == 1 and len(line.split(" ")) == width:
        row = line.split(" ")  # a row added by hand, with spaces
    row = list(filter(None, row)) if layout.padded else without_padding(row)
    if not "".join(row).strip() or DOCUMENT_MARK in row:
        _end_sentence(table)
        return []
    if _is_comment(table, row, line) or tuple(row) == layout.headings:
        return []
    if layout.headings == CONLL_U and re.fullmatch(r"\d+[-.]\d+", row[0]):
        return []  # a contraction's range, or a word left unsaid
    if layout.has_roles and len(row) >= width:
        table.role_cells[len(table.lines)] = row[width:]
        row = row[:width]
    if not layout.padded and (layout.skipped or written >= width):
        row += [""] * (width - len(row))
    if len(row) != width:
        raise _refusal(table.name, number, _width_fault(len(row), layout))
    table.lines.append(number)
    return map(sys.intern, row)


def _is_comment(table: Table, row: Sequence[str], line: str) -> bool:
    """A line that starts with # is a word if it has the shape of the other rows."""
    if not row[0].startswith("#"):
        return False
    layout = table.layout
    if layout.headings == CONLL_U or _PROPERTY.match(line):
        return True
    fits = len(row) >= layout.width if layout.has_roles else len(row) == layout.width
    fits = fits and all(is_label(row[column]) for column in layout.label_columns)
    has_separator = layout.separator in line or layout.width == 1
    return not (fits and has_separator) and table.breaks[-1] == len(table.lines)


def _width_fault(found: int, layout: Layout) -> str:
    fix = "Put one word and all its labels on each line, and a blank line between sentences"
    if found > layout.width:
        fix = {
            " ": "Put one word on a line, and use tabs between columns if words hold spaces",
            "\t": "Remove the extra cell",
        }.get(layout.separator, f'Put quotes around a cell that holds "{layout.separator}"')
    return f"{found} column{'s' * (found != 1)} where the other rows have {layout.width}. {fix}"
