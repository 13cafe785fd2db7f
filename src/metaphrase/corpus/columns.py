"""From the rows of any table to pairs: find the header, and pick the two columns."""

import re
from collections.abc import Callable, Iterable
from itertools import chain, islice
from pathlib import Path

from metaphrase.corpus.languages import base_language, language_script, named_language, script, subtags
from metaphrase.corpus.pairs import Reading, normalise
from metaphrase.corpus.settings import ReadSettings
from metaphrase.errors import UserError

Row = tuple[int, list[str]]  # the line number and the cells
Columns = tuple[int, int]

SAMPLE_ROWS = 500
HEADER_ROWS = 20
MAX_COLUMNS = 256
HINT = "Pick the source and the target column, by name or by number from 1, with data.columns or --columns."
SOURCE_WORDS = {"source", "src", "original", "input", "πηγή", "πρωτότυπο"}
TARGET_WORDS = {"target", "tgt", "trg", "translation", "translated", "output", "reference", "μετάφραση"}
FILLER_WORDS = {"text", "sentence", "sentences", "segment", "phrase", "modern", "κείμενο", "πρόταση"}
NUMBER = re.compile(r"[-+]?\d[\d.,:/-]*")
NO_SENTENCE = re.compile(r"[!-/:-~]*\d[!-~]*|[\d\W]+|\w+://\S+|CC[- ]?(BY|0).*")  # ids, dates, links, credits


def read_rows(rows: Iterable[Row], path: Path, settings: ReadSettings, *, has_header: bool = False) -> Reading:
    filled = (row for row in rows if any(map(str.strip, row[1])))
    first = list(islice(filled, SAMPLE_ROWS))
    sample = [[normalise(cell) for cell in cells[:MAX_COLUMNS]] for _, cells in first]
    try:
        header, (source, target) = _layout(sample, settings, has_header)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    reading = Reading()
    for line, _ in first[: max(header, 0)]:
        reading.drop("above the header", line)
    names, last = first[header][1] if header >= 0 else None, max(source, target)
    for line, cells in chain(first[header + 1 :], filled):
        if len(cells) <= last:
            reading.drop("only one column" if len(cells) == 1 else "too few columns", line)
        elif cells != names:  # files that were joined repeat their header
            reading.add(cells[source], cells[target], line)
    return reading


def _layout(sample: list[list[str]], settings: ReadSettings, has_header: bool) -> tuple[int, Columns]:
    """The index of the header row, or -1, and of the source and the target column."""
    start = next((index for index, cells in enumerate(sample) if sum(map(bool, cells)) > 1), None)
    if start is None:
        raise UserError("no usable pair, as " + ("no row has text in two columns." if sample else "it is empty."))
    for index, cells in enumerate(sample[start : start + (1 if has_header else HEADER_ROWS)], start):
        if settings.columns and not all(str(column).isdecimal() for column in settings.columns):
            named = _chosen(settings.columns, cells, len(cells))
        else:
            named = _by_language(cells, settings) or _by_role(cells, sample[index + 1 :], settings)
        if named:
            header, has_header = index, True
            break
    else:
        header = start
    first, body = sample[header], sample[header + 1 :]
    if settings.columns:
        named = _chosen(settings.columns, first, max(map(len, sample)))
        if not named:
            raise UserError(f"{list(settings.columns)} are not two of its columns, {_preview(first)}. {HINT}")
    elif not named:
        languages = {code for code in map(_language, first) if code and len(code) == 2}
        if len(languages) > 1 and languages & {base_language(settings.source), base_language(settings.target)}:
            raise UserError(
                f"its header {_preview(first)} does not name {settings.source} and {settings.target}. {HINT}"
            )
        named = _by_content(body if body and (has_header or len(body) > 2) else sample[header:], settings)
        if not named:
            raise UserError(f"cannot tell which of the columns {_preview(first)} hold the pairs. {HINT}")
    return header if has_header or _is_header(first, body, named) else -1, named


def _preview(cells: list[str]) -> str:
    return str([cell[:30] for cell in cells[:12]])


def _only(sources: list[int], targets: list[int]) -> Columns | None:
    return (sources[0], targets[0]) if len(sources) == len(targets) == 1 and sources != targets else None


def _chosen(columns: tuple[int | str, int | str], header: list[str], width: int) -> Columns | None:
    def find(name: str) -> list[int]:
        if name.isdecimal():
            return [int(name) - 1] if 1 <= int(name) <= width else []
        return [index for index, cell in enumerate(header) if cell.lower() == normalise(name).lower()]

    return _only(find(str(columns[0])), find(str(columns[1])))


def _words(cell: str) -> list[str]:
    """The words of a column name; none for a sentence, which is long or has punctuation."""
    if len(cell) > 40 or re.search(r"[.!?;]$", cell):
        return []
    return [word for word in re.findall(r"[^\W_]+", cell.lower()) if word not in FILLER_WORDS]


def _language(cell: str) -> str | None:
    """The language of 'en', 'EN-GB', 'text_en', 'English (UK)' or 'Source (English)'."""
    words = [word for word in _words(cell) if word not in SOURCE_WORDS | TARGET_WORDS]
    qualified = len(words) > 1 and words[-1] != "id" and re.search(r"(\(.*\)|[-_](\w\w|[A-Z][a-z]{3}))$", cell)
    return named_language(words[0]) if len(words) == 1 or qualified else None


def _by_language(cells: list[str], settings: ReadSettings) -> Columns | None:
    def find(code: str) -> list[int]:
        exact = [index for index, cell in enumerate(cells) if subtags(cell) == subtags(code)]
        return exact or [index for index, cell in enumerate(cells) if _language(cell) == base_language(code)]

    return _only(find(settings.source), find(settings.target))


def _by_role(cells: list[str], body: list[list[str]], settings: ReadSettings) -> Columns | None:
    def find(role: set[str]) -> list[int]:
        return [index for index, cell in enumerate(cells) if len(words := _words(cell)) == 1 and words[0] in role]

    named = _only(find(SOURCE_WORDS), find(TARGET_WORDS))
    # The file's source may be this run's target.
    return named and (_by_script(body, named, settings) or named)


def _column(rows: list[list[str]], index: int) -> list[str]:
    return [cells[index] for cells in rows if index < len(cells) and cells[index]]


def _mostly(pattern: re.Pattern[str], cells: list[str]) -> bool:
    return 2 * sum(bool(pattern.fullmatch(cell)) for cell in cells) > len(cells)


def _by_script(rows: list[list[str]], columns: Iterable[int], settings: ReadSettings) -> Columns | None:
    scripts = {index: script("".join(cell[:40] for cell in _column(rows, index))) for index in columns}
    sources, targets = (
        [index for index in scripts if scripts[index] == language_script(code)]
        for code in (settings.source, settings.target)
    )
    return _only(sources, targets)


def _by_content(rows: list[list[str]], settings: ReadSettings) -> Columns | None:
    columns = {index: _column(rows, index) for index in range(max(map(len, rows)))}
    kept = [index for index, cells in columns.items() if cells and not _mostly(NUMBER, cells)]
    fullest = max(map(len, columns.values()))
    signs_of_text: list[Callable[[list[str]], bool]] = [
        lambda cells: not _mostly(NO_SENTENCE, cells),
        lambda cells: 2 * len(cells) > fullest,  # notes are sparse
        lambda cells: len(set(cells)) > max(1, len(cells) // 20),  # labels repeat
    ]
    for is_text in signs_of_text:
        if len(text := [index for index in kept if is_text(columns[index])]) >= 2:
            kept = text
    return _by_script(rows, kept, settings) or ((kept[0], kept[1]) if len(kept) == 2 else None)


def _is_header(first: list[str], body: list[list[str]], columns: Columns) -> bool:
    """Whether a first row of unknown names is unlike the rows below it."""
    names = [first[index] if index < len(first) else "" for index in columns]
    if names in (["0", "1"], ["1", "2"], ["1", "0"], ["2", "1"]):
        return True
    if not body or not all(name and len(name) <= 40 and name[-1] not in ".!?;" for name in names):
        return False
    if all(set(_words(name)) <= SOURCE_WORDS | TARGET_WORDS | {"1", "2"} for name in names):
        return True
    if any(script(cell) and _mostly(NUMBER, _column(body, index)) for index, cell in enumerate(first)):
        return True
    below = {script("".join(_column(body, index))) for index in columns}
    return names[0].lower() != names[1].lower() and script(names[0]) == script(names[1]) != "" and len(below) == 2
