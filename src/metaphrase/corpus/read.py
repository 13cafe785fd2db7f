"""Find the files of a corpus, tell their format, and read their pairs."""

import re
from pathlib import Path

from metaphrase.corpus.aligned import read_aligned
from metaphrase.corpus.columns import SAMPLE_ROWS, by_script
from metaphrase.corpus.json_lines import read_json_lines
from metaphrase.corpus.languages import language_script
from metaphrase.corpus.pairs import Reading
from metaphrase.corpus.settings import ReadSettings
from metaphrase.corpus.streams import inner_suffix, markup, open_binary, refuse_web_page, zip_members
from metaphrase.corpus.table import read_table
from metaphrase.errors import UserError

OTHER_FORMATS = {b"\xd0\xcf\x11\xe0": "an .xls or encrypted workbook", b"%PDF": "a PDF", b"PAR1": "a Parquet file"}


def corpus_files(path: Path, settings: ReadSettings) -> list[Path]:
    """The one file, or the source and the target file for a stem (`train`) or for either side (`train.en`)."""
    codes = (settings.source, settings.target)
    side = re.fullmatch(rf"(.+)\.({'|'.join(map(re.escape, codes))})(\.gz|\.zip)?", str(path))
    stem = side[1] if side and path.is_file() else path
    if side or not path.is_file():
        candidates = ([Path(f"{stem}.{code}{packing}") for packing in ("", ".gz", ".zip")] for code in codes)
        found = [file for files in candidates for file in [file for file in files if file.is_file()][:1]]
        if len(found) == 2:
            return found
    if path.is_file():
        return [path]
    problem = "is a folder" if path.is_dir() else "does not exist"
    raise UserError(f"{path} {problem}, and {stem}.{codes[0]} and {stem}.{codes[1]} are not both there.")


def read_corpus(path: Path, settings: ReadSettings) -> Reading:
    """The pairs as the files hold them, repeats included."""
    files = corpus_files(path, settings)
    if len(files) == 2:
        reading = read_aligned([(file, None) for file in files], settings.encoding)
    elif path.suffix.lower() == ".zip":
        reading = _read_zip(path, settings)
    else:
        reading = _read_file(path, None, settings)
    if not reading.pairs:
        raise UserError(f"{path} holds no usable pair: {reading.summary()}.")
    _refuse_swapped(reading, path, settings)
    return reading


def _refuse_swapped(reading: Reading, path: Path, settings: ReadSettings) -> None:
    """Where names or settings picked the sides, and the scripts tell that they are the other way round."""
    sample = reading.pairs[:: 1 + len(reading.pairs) // SAMPLE_ROWS]
    if by_script([[pair.source, pair.target] for pair in sample], (0, 1), settings) == (1, 0):
        found = language_script(settings.target), language_script(settings.source)
        raise UserError(
            f"In {path} the sides are swapped: '{settings.source}' is in {found[0].title()} script and "
            f"'{settings.target}' in {found[1].title()}. Swap the names of the files or the columns."
        )


def _read_zip(path: Path, settings: ReadSettings) -> Reading:
    names = zip_members(path)
    sources, targets = (
        [name for name in names if inner_suffix(name) == f".{code.lower()}"]
        for code in (settings.source, settings.target)
    )
    if len(sources) == len(targets) == 1:
        return read_aligned([(path, sources[0]), (path, targets[0])], settings.encoding)
    memories = [name for name in names if inner_suffix(name) == ".tmx"]
    candidates = memories or names
    return _read_file(path, candidates[0] if len(candidates) == 1 else None, settings)


def _read_file(path: Path, member: str | None, settings: ReadSettings) -> Reading:
    with open_binary(path, member) as stream:
        head = stream.read(8192)
    refuse_web_page(head, path)
    suffix, start = inner_suffix(member or path.name), markup(head)
    if other := OTHER_FORMATS.get(head[:4]) or (head[257:263] in (b"ustar\0", b"ustar ") and "a tar archive"):
        raise UserError(f"{path} is {other}. Give the pairs as TSV, CSV, .xlsx, JSON Lines or TMX.")
    if head.startswith(b"PK\x03\x04"):
        from metaphrase.corpus.xlsx import read_xlsx

        return read_xlsx(path, member, settings)
    if suffix == ".tmx" or start.startswith((b"<?xml", b"<tmx", b"<!doctype tmx")):
        from metaphrase.corpus.tmx import read_tmx

        return read_tmx(path, member, settings)
    if suffix in (".jsonl", ".ndjson", ".json") or re.match(rb'\{\s*"', start):
        return read_json_lines(path, member, settings)
    return read_table(path, member, settings, suffix)
