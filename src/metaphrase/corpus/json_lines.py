"""JSON Lines: one object a line, flat or as {"translation": {...}}."""

import json
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from metaphrase.corpus.columns import MAX_COLUMNS, SAMPLE_ROWS, read_rows
from metaphrase.corpus.pairs import Reading
from metaphrase.corpus.settings import ReadSettings
from metaphrase.corpus.streams import read_lines
from metaphrase.errors import UserError


def read_json_lines(path: Path, member: str | None, settings: ReadSettings) -> Reading:
    broken: list[int] = []
    records = _records(read_lines(path, settings.encoding, member), broken)
    first = list(islice(records, SAMPLE_ROWS))
    if broken and not first:
        raise UserError(f"{path}, line {broken[0]}: not a JSON object. JSON Lines has one whole object on each line.")
    keys = list(dict.fromkeys(key for _, record in first for key in record))[:MAX_COLUMNS]
    rows = ((line, [record.get(key, "") for key in keys]) for line, record in chain(first, records))
    reading = read_rows(chain([(0, keys)], rows), path, settings)
    for line in broken:
        reading.drop("not a JSON object", line)
    return reading


def _records(lines: list[str], broken: list[int]) -> Iterator[tuple[int, dict[str, str]]]:
    for line, text in enumerate(lines, 1):
        if not text.strip():
            continue
        try:
            record = json.loads(text.rstrip().removesuffix(","), parse_int=str, parse_float=str, strict=False)
            if isinstance(record.get("translation"), dict):
                record |= record.pop("translation")
            texts = {key: value for key, value in record.items() if isinstance(value, str)}
            "".join(texts.values()).encode()  # half a surrogate pair is valid JSON, but could never be saved
        except (ValueError, AttributeError, RecursionError):
            broken.append(line)
        else:
            yield line, texts
