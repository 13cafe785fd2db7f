"""Tab-separated and CSV files."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from metaphrase.corpus.columns import SAMPLE_ROWS, Row, read_rows
from metaphrase.corpus.languages import script
from metaphrase.corpus.pairs import Reading
from metaphrase.corpus.settings import ReadSettings
from metaphrase.corpus.streams import MAX_LINE_BYTES, read_text, split_lines
from metaphrase.errors import UserError

# Every quotation mark opens a cell, closes it, or is doubled inside it.
SPREADSHEET_QUOTING = re.compile(r'(?:[^"]++|(?<![^\t\n])"(?:[^"]++|"")*+"(?![^\t\r\n]))*+')


def read_table(path: Path, member: str | None, settings: ReadSettings, suffix: str) -> Reading:
    text = read_text(path, settings.encoding, member)
    if "\n" not in text:  # Excel for Mac ends rows with CR
        text = text.replace("\r", "\n")
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    delimiter = _delimiter(text[:100_000], suffix)
    if delimiter == "\t" and not ('"' in text and SPREADSHEET_QUOTING.fullmatch(text)):
        rows: Iterator[Row] = enumerate((line.split("\t") for line in split_lines(text)), 1)
    else:
        rows = _quoted_rows(text, delimiter, path)
    overflowing: list[int] = []
    reading = read_rows(rows if delimiter == "\t" else _even_rows(rows, delimiter, overflowing), path, settings)
    for line in overflowing:
        reading.drop(f"too many columns, from a '{delimiter}' outside quotation marks", line)
    return reading


def _delimiter(head: str, suffix: str) -> str:
    """csv.Sniffer takes the commas of prose, and the Greek question mark, for delimiters."""

    def merit(delimiter: str) -> float:
        rows = list(csv.reader(io.StringIO(head, newline=""), delimiter=delimiter, skipinitialspace=True))
        split = sum(sum(map(bool, cells)) > 1 for cells in rows)
        if delimiter == "\t":  # sentences hold no tabs, so a few rows are proof enough
            return split * (3 if suffix == ".csv" else 10)
        # Punctuation has a space after it, and a delimiter seldom has.
        bare = re.sub(r'"[^"]*"', "x", head)
        tight = len(re.findall(rf"(?m)^.*?[{delimiter}][^\s{delimiter}]", bare))
        even = max(Counter(len(cells) for cells in rows if len(cells) > 1).values(), default=0)
        return (split + tight + even / 2) * (suffix == ".csv" or 2 * tight > len(rows)) if split else 0

    return max("\t,;|", key=merit)


def _quoted_rows(text: str, delimiter: str, path: Path) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise UserError(f'{path}, line {line}: a quotation mark is unclosed, or not doubled as "" ({error}).') from None


def _even_rows(rows: Iterator[Row], delimiter: str, overflowing: list[int]) -> Iterator[Row]:
    """Hold back the rows in which an unquoted delimiter may have cut a sentence in two."""
    first = list(islice(rows, SAMPLE_ROWS))
    widths = Counter(len(cells) for _, cells in first if sum(map(bool, cells)) > 1)
    width = min((width for width, count in widths.items() if 3 * count >= max(widths.values())), default=2)
    for line, cells in chain(first, rows):
        if delimiter == ";" and len(cells) > width and "" in cells[1:]:
            gap = cells.index("", 1)
            if script(cells[gap - 1]) == "GREEK" and cells[gap - 1][-1].isalnum():  # its question mark
                cells[gap - 1 : gap + 1] = [cells[gap - 1] + ";"]
        if any(cells[width:]):
            overflowing.append(line)
        else:
            yield line, cells
