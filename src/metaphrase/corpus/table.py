"""Tab-separated and CSV files."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from metaphrase.corpus.columns import Row, read_rows
from metaphrase.corpus.pairs import Reading
from metaphrase.corpus.settings import ReadSettings
from metaphrase.corpus.streams import MAX_LINE_BYTES, read_text
from metaphrase.errors import UserError

# Every quotation mark opens a cell, closes it, or is doubled inside it.
SPREADSHEET_QUOTING = re.compile(r'(?:[^"]++|(?<![^\t\n])"(?:[^"]++|"")*+"(?![^\t\n]))*+')


def read_table(path: Path, member: str | None, settings: ReadSettings, suffix: str) -> Reading:
    text = read_text(path, settings.encoding, member)
    # Excel for Mac ends rows with CR, and Python's csv module on Windows often with CR CR LF.
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", " " if "\n" in text else "\n")
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    delimiter = _delimiter(text[:100_000], suffix)
    lines = (match[0] for match in re.finditer(r".*\n|.+", text))
    if delimiter == "\t" and not ('"' in text and SPREADSHEET_QUOTING.fullmatch(text)):
        rows: Iterator[Row] = enumerate((line.rstrip("\n").split("\t") for line in lines), 1)
    else:
        rows = _quoted_rows(lines, delimiter, path)
    return read_rows(rows, path, settings, delimiter)


def _delimiter(head: str, suffix: str) -> str:
    """csv.Sniffer takes the commas of prose, and the Greek question mark, for delimiters."""

    def merit(delimiter: str) -> float:
        rows = list(csv.reader(head.split("\n"), delimiter=delimiter, skipinitialspace=True))
        split = sum(sum(map(bool, cells)) > 1 for cells in rows)
        if delimiter == "\t":  # sentences hold no tabs, so a few rows are proof enough
            return split * (3 if suffix == ".csv" else 10)
        # Punctuation has a space after it, and a delimiter seldom has.
        bare = re.sub(r'"[^"]*"', "x", head)
        tight = len(re.findall(rf"(?m)^.*?[{delimiter}][^\s{delimiter}]", bare))
        even = max(Counter(len(cells) for cells in rows if len(cells) > 1).values(), default=0)
        return (split + tight + even / 2) * (suffix == ".csv" or 2 * tight > len(rows)) if split else 0

    return max("\t,;|", key=merit)


def _quoted_rows(lines: Iterator[str], delimiter: str, path: Path) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise UserError(f'{path}, line {line}: a quotation mark is unclosed, or not doubled as "" ({error}).') from None
