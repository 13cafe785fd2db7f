"""Two line-aligned files, one for each language."""

from pathlib import Path

from metaphrase.corpus.pairs import Reading
from metaphrase.corpus.streams import read_lines, refuse_web_page
from metaphrase.errors import UserError


def read_aligned(sides: list[tuple[Path, str | None]], encoding: str | None) -> Reading:
    """`sides` holds the source and the target file, each with its member if it is a zip archive."""
    sources, targets = texts = [read_lines(path, encoding, member) for path, member in sides]
    for (path, _), lines in zip(sides, texts, strict=True):
        refuse_web_page("".join(lines[:10]).encode(), path)
    # Blank lines after the last pair shift nothing.
    if any(line.strip() for line in sources[len(targets) :] + targets[len(sources) :]):
        source, target = (path / (member or "") for path, member in sides)
        raise UserError(f"{source} has {len(sources):,} lines and {target} has {len(targets):,}: they are not aligned.")
    reading = Reading()
    for line, (source_text, target_text) in enumerate(zip(sources, targets, strict=False), 1):
        reading.add(source_text, target_text, line)
    return reading
