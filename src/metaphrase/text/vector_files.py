"""Reading GloVe and word2vec files, text or binary, in the memory of the words that are kept."""

import codecs
import unicodedata
from collections.abc import Callable, Collection, Iterator
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np

from metaphrase.corpus.streams import open_binary
from metaphrase.errors import UserError

LONGEST_ENTRY = 1 << 20
Entries = Iterator[tuple[bytes, bytes]]


def read_vectors(path: Path, words: Collection[str], size: int | None = None) -> dict[str, np.ndarray]:
    """The vectors of `words`. A word that the file has only in another case takes the first such entry."""
    vectors: dict[str, np.ndarray] = {}
    with open_binary(path) as stream:
        try:
            file_size, entries, parse = _open_entries(stream)
            size = size or file_size
            if file_size != size:
                raise UserError(
                    f"{path.name} holds vectors of size {file_size}, and the model's are {size}. "
                    "Set model.embedding, or model.target_embedding for the target side alone."
                )
            for spelling, numbers in entries if words else ():
                word = unicodedata.normalize("NFC", spelling.decode(errors="replace"))
                if word in words:
                    vectors[word] = parse(numbers)
                elif word.lower() in words and word.lower() not in vectors:
                    vectors[word.lower()] = parse(numbers)
            if not all(len(vector) == size and np.isfinite(vector).all() for vector in vectors.values()):
                raise ValueError(f"an entry does not have {size} finite numbers")
        except ValueError as error:
            raise UserError(f"{path.name} is no whole GloVe or word2vec file in UTF-8: {error}.") from error
    return vectors


def _open_entries(stream: IO[bytes]) -> tuple[int, Entries, Callable[[bytes], np.ndarray]]:
    lines = iter(lambda: stream.readline(LONGEST_ENTRY), b"")
    first = next(lines, b"").removeprefix(codecs.BOM_UTF8)
    fields, count = first.split(), 0
    if len(fields) == 2 and fields[0].isdigit() and fields[1].isdigit():  # word2vec's header: entries and size
        count, size = map(int, fields)
        first = next(lines, b"")
        if not _is_text_entry(first):
            return size, _binary_entries(first, stream, count, size), lambda numbers: np.frombuffer(numbers, "<f4")
    elif not _is_text_entry(first):
        raise ValueError("its first line is not a word and its numbers")
    size = len(first.split()) - 1
    return size, _text_entries(chain([first], lines), count, size), _parse_text


def _is_text_entry(line: bytes) -> bool:
    try:
        return len(_parse_text(b" ".join(line.split()[1:]))) > 1
    except ValueError:
        return False


def _parse_text(numbers: bytes) -> np.ndarray:
    return np.array([float(number) for number in numbers.split()], dtype=np.float32)


def _text_entries(lines: Iterator[bytes], count: int, size: int) -> Entries:
    seen = 0
    for line in lines:
        seen += 1
        fields = line.rstrip().split(maxsplit=1)
        # Some files have entries such as "at name@domain.com", which must not pass for "at".
        if len(fields) == 2 and fields[1].count(b" ") < size:
            yield fields[0], fields[1]
    if seen < count:
        raise ValueError(f"it ends before its {count:,} entries")


def _binary_entries(buffer: bytes, stream: IO[bytes], count: int, size: int) -> Entries:
    start = 0
    for _ in range(count):
        if len(buffer) - start < LONGEST_ENTRY:
            buffer, start = buffer[start:] + stream.read(8 * LONGEST_ENTRY), 0
        space = buffer.find(b" ", start)
        end = space + 1 + 4 * size
        if space < 0 or end > len(buffer):
            raise ValueError(f"it ends before its {count:,} entries")
        yield buffer[start:space].lstrip(b"\n"), buffer[space + 1 : end]
        start = end
