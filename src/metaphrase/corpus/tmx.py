"""TMX translation memories, read as a stream."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from lxml import etree

from metaphrase.corpus.languages import base_language, subtags
from metaphrase.corpus.pairs import Reading
from metaphrase.corpus.settings import ReadSettings
from metaphrase.corpus.streams import ENCODING_HINT, check_size, code_page, open_binary
from metaphrase.errors import UserError

MAX_UNIT_BYTES = 2**22
MAX_TMX_BYTES = 2**36
LANGUAGES_SHOWN = 100
XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
NOT_TEXT = {"bpt", "ept", "ph", "it", "ut", "note", "prop"}


def read_tmx(path: Path, member: str | None, settings: ReadSettings) -> Reading:
    reading, size = Reading(), 0
    codes: set[str] = set()
    for count, unit in enumerate(_units(path, member, settings.encoding), 1):
        variants = [(tuv.get(XML_LANG) or tuv.get("lang") or "", tuv) for tuv in unit.iterchildren("{*}tuv")]
        if len(codes) < LANGUAGES_SHOWN:
            codes.update(code[:20] for code, _ in variants if code)
        source = _segment(variants, settings.source, settings.target)
        target = _segment(variants, settings.target, settings.source)
        if source.strip() and target.strip():
            reading.add(source, target, unit.sourceline)
            size += len(source) + len(target)
        else:
            reading.drop(f"no text in {settings.target if source.strip() else settings.source}", unit.sourceline)
        check_size(path, size, count)
    for wanted, other in (settings.source, settings.target), (settings.target, settings.source):
        if codes and not reading.pairs and not any(_fit(code, wanted, other) for code in codes):
            raise UserError(
                f"{path} has no '{wanted}'. Its languages are {', '.join(sorted(codes)[:LANGUAGES_SHOWN])}."
            )
    return reading


def _units(path: Path, member: str | None, encoding: str | None) -> Iterator[etree._Element]:
    total = pending = 0
    try:
        if encoding:
            with open_binary(path, member) as stream:
                encoding = code_page(stream.read(2**20), encoding)
        # libxml2 itself limits nesting (256 levels) and the growth of internal entities.
        parser = etree.XMLPullParser(
            tag="{*}tu",
            encoding=encoding,
            resolve_entities="internal",
            load_dtd=False,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
        )
        with open_binary(path, member) as stream:
            while piece := stream.read(2**16):
                parser.feed(piece if total else piece.lstrip(b" \t\r\n"))
                total, pending = total + len(piece), pending + len(piece)
                for _, unit in parser.read_events():
                    yield unit
                    pending = 0
                    unit.clear()
                    while unit.getprevious() is not None:
                        del unit.getparent()[0]
                if pending > MAX_UNIT_BYTES or total > MAX_TMX_BYTES:
                    raise UserError(f"{path} is over the limit of {MAX_UNIT_BYTES:,} bytes a unit, or 64 GiB in all.")
        parser.close()
    except (etree.XMLSyntaxError, LookupError) as error:
        hint = ENCODING_HINT if "encoding" in str(error).lower() else "It may be damaged or cut off."
        raise UserError(f"{path} is not readable TMX: {error}. {hint}") from error


@lru_cache(maxsize=1024)
def _fit(code: str, wanted: str, other: str) -> int:
    """3 for the exact code, 2 for the language with no region, 1 for a regional variant, else 0."""
    if base_language(code) != base_language(wanted):
        return 0
    if subtags(code)[1:] == subtags(wanted)[1:]:
        return 3
    if base_language(other) == base_language(wanted):  # en-US to en-GB: only the region tells the sides apart
        return 0
    return 1 if subtags(code)[1:] else 2


def _segment(variants: list[tuple[str, etree._Element]], wanted: str, other: str) -> str:
    found = [(fit, tuv) for code, tuv in variants if (fit := _fit(code, wanted, other))]
    if not found:
        return ""
    _, best = max(found, key=lambda match: match[0])
    return " ".join(map(_text, best.iterchildren("{*}seg")))


def _text(element: etree._Element) -> str:
    parts = [element.text or ""]
    for child in element:
        if isinstance(child.tag, str) and child.tag.rpartition("}")[2] not in NOT_TEXT:
            parts.append(_text(child))
        parts.append(child.tail or "")
    return "".join(parts)
