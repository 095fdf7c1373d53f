"""Splits a file's text into columns of cells and into sentences, knowing each row's line."""

import csv
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from cst2lib.corpus import limits
from cst2lib.corpus.decoding import Text
from cst2lib.corpus.labels import is_label
from cst2lib.corpus.layout import CONLL_U, DOCUMENT_MARK, Layout, detect_layout, without_padding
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


def _refusal(name: str, line: int, fault: str) -> Cst2Error:
    return Cst2Error(f"{name}, line {line}: {fault}.")


def read_table(text: Text, named: Collection[str] = ()) -> Table:
    content = text.content.replace("\r\n", "\n").replace("\r", "\n")
    if "\ufeff" in content:  # files joined end to end have a byte-order mark each
        content = re.sub(r"(?m)^\ufeff+", "", content)
    lines = content.split("\n")
    if max(map(len, lines)) > limits.LINE_CHARACTERS:
        number = next(n for n, line in enumerate(lines, 1) if len(line) > limits.LINE_CHARACTERS)
        fault = f"over the limit of {limits.LINE_CHARACTERS:,} characters. Put one word on a line"
        raise _refusal(text.name, number, fault)

    layout = detect_layout(lines, named)
    table = Table(text.name, layout, breaks=[0])
    cells: list[str] = []
    width, numbers = layout.width, table.lines
    is_simple = not layout.headings and not layout.has_roles
    for number, row in _rows(text.name, lines, layout):
        # Nearly every row passes this test, which is all that the time goes on.
        if not (is_simple and len(row) == width and all(row) and row[0][0] not in "#-"):
            row = _unusual_row(table, row, number, lines[number - 1])
            if not row:
                continue
        cells += row
        numbers.append(number)
    if not numbers:
        raise Cst2Error(f"{text.name} holds no words. Put one word and its labels on each line.")
    _end_sentence(table)
    table.columns = [tuple(cells[column::width]) for column in range(width)]
    return table


def _rows(name: str, lines: list[str], layout: Layout) -> Iterator[tuple[int, list[str]]]:
    separator, body = layout.separator, lines[layout.skipped :]
    if separator in ",;":
        return _csv_rows(name, body, layout)
    whole = "\n".join(body)
    if separator == " " and "\t" in whole:
        body = whole.replace("\t", " ").split("\n")
    rows: Iterator[list[str]] = (line.split(separator) for line in body)
    if separator == "\t" and " " in whole:
        rows = ([cell.strip(" ") for cell in row] for row in rows)
    if separator == "\t" and _is_quoted(whole, layout):
        rows = ([c[1:-1].replace('""', '"') if '"' in c else c for c in row] for row in rows)
    return enumerate(rows, layout.skipped + 1)


def _is_quoted(text: str, layout: Layout) -> bool:
    """Spreadsheets put quotes around some cells even between tabs. Other programs never do."""
    if '"' not in text or layout.headings == CONLL_U:
        return False
    cells = [cell for cell in re.split("[\t\n]", text) if '"' in cell]
    is_sure = layout.skipped or '""""' in cells or '","' in cells or '"O"' in cells
    return bool(is_sure) and all(map(_QUOTED.fullmatch, cells))


def _csv_rows(name: str, body: list[str], layout: Layout) -> Iterator[tuple[int, list[str]]]:
    lines = (line.rstrip(" ") + "\n" for line in body)
    reader = csv.reader(lines, delimiter=layout.separator, skipinitialspace=True, strict=True)
    number = layout.skipped + 1
    try:
        for row in reader:
            yield number, [cell.strip(" ") for cell in row]
            number = layout.skipped + reader.line_num + 1
    except csv.Error as error:
        fault = 'a quote is not closed where its cell ends. In CSV the word " is written """"'
        raise _refusal(name, number, fault) from error


def _end_sentence(table: Table) -> None:
    if table.breaks[-1] != len(table.lines):
        table.breaks.append(len(table.lines))


def _unusual_row(table: Table, row: list[str], number: int, line: str) -> list[str]:
    """The row at the table's width, or nothing if it holds no word."""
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
        return row[:width]
    if not layout.padded and (layout.skipped or written >= width):
        row += [""] * (width - len(row))
    if len(row) != width:
        raise _refusal(table.name, number, _width_fault(len(row), layout))
    return row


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
    fix = "Give every word all its columns, and put a blank line between sentences"
    if found > layout.width:
        fix = {
            " ": "Put one word on a line, and use tabs between columns if words hold spaces",
            "\t": "Remove the extra cell",
        }.get(layout.separator, f'Put quotes around a cell that holds "{layout.separator}"')
    return f"{found} column{'s' * (found != 1)} where the other rows have {layout.width}. {fix}"
