"""From the rows of any table to pairs: find the header, and pick the two columns."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import chain, islice, pairwise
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


def read_rows(rows: Iterable[Row], path: Path, settings: ReadSettings, delimiter: str = "") -> Reading:
    """`delimiter` is what split the rows, if anything did: it may also have cut a sentence in two."""
    filled = (row for row in rows if any(map(str.strip, row[1])))
    first = list(islice(filled, SAMPLE_ROWS))
    sample = [[normalise(cell) for cell in cells[:MAX_COLUMNS]] for _, cells in first]
    top, named = _top_row(sample, settings, path)
    width = len(first[top][1]) if named else _usual_width(sample)
    source, target = named or _unnamed(sample[top:], settings, path)
    # Line 0 holds names that are no row of the file: the keys of JSON objects.
    is_header = named or not first[top][0] or _looks_like_header(sample[top], sample[top + 1 :], (source, target))
    reading, header, last = Reading(), first[top][1] if is_header else None, max(source, target)
    for line, _ in first[: top if is_header else 0]:
        reading.drop("above the header", line)
    if is_header and not named and first[top][0]:
        reading.drop("taken for a header", first[top][0])
    for line, cells in chain(first[top if is_header else 0 :], filled):
        if cells == header:  # files that were joined repeat it
            continue
        if delimiter == ";" and len(cells) > width:
            cells = _with_question_mark(cells)
        if len(cells) <= last:
            reading.drop("only one column" if len(cells) == 1 else "too few columns", line)
        elif (
            delimiter and any(cells[max(width, last + 1) :]) and _cut(cells[source], cells[target], delimiter, settings)
        ):
            reading.drop(f"too many columns, from an unquoted {delimiter!r}", line)
        else:
            reading.add(cells[source], cells[target], line)
    return reading


def _usual_width(sample: list[list[str]]) -> int:
    widths = Counter(len(cells) for cells in sample if sum(map(bool, cells)) > 1)
    return min(width for width, count in widths.items() if 3 * count >= max(widths.values()))


def _with_question_mark(cells: list[str]) -> list[str]:
    """An empty cell too many, after a Greek word, was that sentence's unquoted question mark."""
    for index, (cell, following) in enumerate(pairwise(cells)):
        if not following and cell[-1:].isalnum() and script(cell) == "GREEK":
            return [*cells[:index], cell + ";", *cells[index + 2 :]]
    return cells


def _cut(source: str, target: str, delimiter: str, settings: ReadSettings) -> bool:
    """A cell too many is a piece of a sentence, unless it follows a tab and both sides look right."""
    return delimiter != "\t" or (script(source), script(target)) != _scripts(settings)


def _scripts(settings: ReadSettings) -> tuple[str, str]:
    return language_script(settings.source), language_script(settings.target)


def _top_row(sample: list[list[str]], settings: ReadSettings, path: Path) -> tuple[int, Columns | None]:
    """The header and the columns that it names, or else the first row with two cells."""
    start = next((index for index, cells in enumerate(sample) if sum(map(bool, cells)) > 1), None)
    if start is None:
        raise UserError(
            f"{path} holds no usable pair: {'no row has text in two columns' if sample else 'it is empty'}."
        )
    for index in range(start, min(start + HEADER_ROWS, len(sample))):
        cells, body = _names(sample, index), sample[index + 1 :]
        if (settings.columns and not all(str(column).isdecimal() for column in settings.columns)) or (
            (named := _by_language(cells, settings) or _by_role(cells, body, settings)) and settings.columns
        ):
            named = _chosen(settings.columns, cells, len(cells))
        if named:
            return index, named
    return start, None


def _names(rows: list[list[str]], row: int) -> list[str]:
    """The cells of a row that can be names: a label such as 'en' that fills its column is none."""
    other = next((cells for cells in rows[row + 1 :] + rows[:row] if cells != rows[row]), [])
    return ["" if cell == _cell(other, index) else cell for index, cell in enumerate(rows[row])]


def _unnamed(rows: list[list[str]], settings: ReadSettings, path: Path) -> Columns:
    languages = [_language(cell) for cell in _names(rows, 0)]
    ours = base_language(settings.source), base_language(settings.target)
    others = {code for code in languages if code and len(code) == 2} - {*ours, "id", "no"}
    if settings.columns:
        columns = _chosen(settings.columns, [], max(map(len, rows)))
        problem = f"{list(settings.columns)} are not two of its columns"
    elif others and set(ours) & set(languages):
        columns, problem = None, f"its header does not name both {settings.source} and {settings.target}"
    else:
        columns = _by_content(rows[1:] if len(rows) > 2 else rows, settings)
        problem = "cannot tell which two columns hold the pairs"
        if columns and (_language(_cell(rows[0], columns[1])) == ours[0] != _language(_cell(rows[0], columns[0]))):
            columns = columns[1], columns[0]  # 'Translation,English'
    if not columns:
        raise UserError(f"{path}: {problem}. It starts with {[cell[:30] for cell in rows[0][:12]]}. {HINT}")
    return columns


def _cell(cells: list[str], index: int) -> str:
    return cells[index] if index < len(cells) else ""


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
    return named and (by_script(body, named, settings) or named)


def _column(rows: list[list[str]], index: int) -> list[str]:
    return [cell for cells in rows if (cell := _cell(cells, index))]


def _mostly(pattern: re.Pattern[str], cells: list[str]) -> bool:
    return 2 * sum(bool(pattern.fullmatch(cell)) for cell in cells) > len(cells)


def by_script(rows: list[list[str]], columns: Iterable[int], settings: ReadSettings) -> Columns | None:
    scripts = {index: script("".join(cell[:40] for cell in _column(rows, index))) for index in columns}
    sources, targets = ([index for index in scripts if scripts[index] == wanted] for wanted in _scripts(settings))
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
    return by_script(rows, kept, settings) or ((kept[0], kept[1]) if len(kept) == 2 else None)


def _looks_like_header(first: list[str], body: list[list[str]], columns: Columns) -> bool:
    """Whether a first row of unknown names is unlike the rows below it."""
    names = [_cell(first, index) for index in columns]
    if names in (["0", "1"], ["1", "2"], ["1", "0"], ["2", "1"]):
        return True
    if not body or not all(name and len(name) <= 40 and name[-1] not in ".!?;" for name in names):
        return False
    if any(script(cell) and _mostly(NUMBER, _column(body, index)) for index, cell in enumerate(first)):
        return True
    if script(names[0]) != script(names[1]) or names[0].lower() == names[1].lower():
        return False
    roles = [set(_words(name)) <= SOURCE_WORDS | TARGET_WORDS | {"1", "2"} for name in names]
    below = {script("".join(_column(body, index))) for index in columns} - {""}
    return len(below) == 2 or all(roles) or (any(roles) and any(map(_language, names)))
