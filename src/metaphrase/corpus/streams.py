"""Bytes and text from a file, through gzip or zip. Nothing is unpacked to disk."""

import codecs
import errno
import gzip
import lzma
import math
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from metaphrase.errors import UserError

MAX_LINE_BYTES = 2**20
MAX_BYTES = 2**30
MAX_LINES = 20_000_000
UTF16_MARKS = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
ENCODING_HINT = "Name its encoding with data.encoding or --encoding, such as windows-1253 or iso-8859-7."
PACKAGING = re.compile(r"(^|/)(\.[^/]|__MACOSX/|_about|readme|licen[cs]e)|\.(dtd|pdf|md)$|/$", re.IGNORECASE)


@contextmanager
def open_binary(path: Path, member: str | None = None) -> Iterator[IO[bytes]]:
    """A stream of any size. `member` picks a file from a zip archive that holds several."""
    try:
        with ExitStack() as stack:
            stream: Any = stack.enter_context(path.open("rb"))
            if path.suffix.lower() in (".zip", ".gz"):
                refuse_web_page(stream.peek(), path)
            if path.suffix.lower() == ".zip":
                stream = stack.enter_context(_open_member(path, member))
            if stream.peek(2).startswith(b"\x1f\x8b"):  # by content: browsers unpack a .gz and keep its name
                stream = stack.enter_context(gzip.GzipFile(fileobj=stream))
            yield stream
    except (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
        raise UserError(f"{path} is a damaged or cut-off archive ({str(error) or 'it ends early'}).") from error
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):  # the caller's writing has failed
            raise
        raise UserError(f"{path} cannot be read: {error.strerror or error}.") from error


def zip_members(path: Path) -> list[str]:
    """The data files of a zip archive, without the notes and licences that travel with them."""
    try:
        with zipfile.ZipFile(path) as archive:
            return [name for name in archive.namelist() if not PACKAGING.search(name)]
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError) as error:
        with path.open("rb") as stream:
            refuse_web_page(stream.read(1024), path)
        raise UserError(f"{path} is a damaged or cut-off archive ({error}).") from error


def _open_member(path: Path, member: str | None) -> IO[bytes]:
    names = zip_members(path)
    if member is None and len(names) != 1:
        raise UserError(f"{path} holds {len(names)} data files {names[:10]}. Unpack it and name the one to read.")
    try:
        with zipfile.ZipFile(path) as archive:  # the file stays open until the member is closed
            return archive.open(member or names[0])
    except KeyError:
        raise UserError(f"{path} holds no {member}, only {names[:10]}.") from None
    except (RuntimeError, ValueError) as error:
        raise UserError(f"{path} is damaged, encrypted or packed in an unknown way ({error}).") from error


def inner_suffix(name: str) -> str:
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix


def markup(head: bytes) -> bytes:
    """The ASCII at the start of a file, the same for UTF-8 and UTF-16, to tell formats apart."""
    return head[:8192].translate(None, b"\0").lstrip(b"\xff\xfe\xef\xbb\xbf \t\r\n").lower()


def refuse_web_page(head: bytes, path: Path) -> None:
    if re.match(rb"(<\?xml[^>]*>\s*)?(<!--[^>]*>\s*)*<(!doctype html|html|head|body)[\s>]", markup(head)):
        raise UserError(f"{path} is an HTML page, perhaps the error page of a failed download. Fetch the file again.")


def read_bytes(path: Path, member: str | None = None, *, lines: bool = True) -> bytes:
    """A whole file. A first pass checks the limits and keeps nothing, so a small archive cannot fill the memory."""
    size = count = unfinished = 0
    is_pipe, from_a_pipe = not path.is_file(), []  # a pipe can be read only once
    with open_binary(path, member) as stream:
        while piece := stream.read(MAX_LINE_BYTES):
            if is_pipe:
                from_a_pipe.append(piece)
            end = b"\n" if b"\n" in piece else b"\r"
            ends = piece.find(end), piece.rfind(end)
            if lines and unfinished + (ends[0] if ends[0] >= 0 else len(piece)) > MAX_LINE_BYTES:
                raise UserError(f"{path}, line {count + 1}: longer than the limit of {MAX_LINE_BYTES:,} bytes.")
            unfinished = len(piece) - ends[1] - 1 + (unfinished if ends[1] < 0 else 0)
            size, count = size + len(piece), count + piece.count(end)
            check_size(path, size, count)
    if is_pipe:
        return b"".join(from_a_pipe)
    with open_binary(path, member) as stream:
        return stream.read()


def check_size(path: Path, size: int, lines: int) -> None:
    if size > MAX_BYTES or lines > MAX_LINES:
        raise UserError(f"{path} is over the limit of {MAX_BYTES:,} bytes or {MAX_LINES:,} lines. Use a part of it.")


def codec(encoding: str) -> str:
    try:
        return codecs.lookup(encoding).name
    except LookupError:
        raise UserError(f"'{encoding}' is not an encoding (data.encoding or --encoding). Try windows-1253.") from None


def code_page(head: bytes, encoding: str | None) -> str | None:
    """The setting, for a stream that starts so. It covers all files of a run, and some of them may be Unicode."""
    is_utf8 = not head.isascii() and "\ufffd" not in codecs.utf_8_decode(head, "replace")[0]
    named = encoding and codec(encoding)
    return None if is_utf8 or head.startswith(UTF16_MARKS) else named


def read_text(path: Path, encoding: str | None, member: str | None = None) -> str:
    from charset_normalizer import from_bytes

    # Code pages are never guessed. Unicode stays allowed beside one, as the setting covers all files of a run.
    allowed = ["utf_8", "utf_16", *([codec(encoding)] if encoding else [])]
    matches = from_bytes(read_bytes(path, member), cp_isolation=allowed, threshold=math.inf)
    # Valid UTF-8 is no accident, but the library's own ranking can prefer 'β‚¬' to '€'.
    match = min(matches, key=lambda match: (str(match).count("\0"), match.encoding != "utf_8"), default=None)
    text = str(match or "")
    if match is None or is_binary(text):
        raise UserError(f"{path} is not text in {encoding or 'UTF-8, or in UTF-16 with its mark'}. {ENCODING_HINT}")
    return without_marks(text)


def is_binary(text: str) -> bool:
    """A stray NUL turns up in crawled text. Many are the sign of binary data, or of UTF-16 with no mark."""
    return text.count("\0") > max(1, len(text) // 100)


def without_marks(text: str) -> str:
    return text.replace("\ufeff", "").replace("\0", " ")  # files that were joined have a mark at each seam


def read_lines(path: Path, encoding: str | None, member: str | None = None) -> list[str]:
    """Split on LF and CRLF only: `splitlines` also splits on U+2028 and others, and would shift aligned files."""
    text = read_text(path, encoding, member)
    return split_lines(text) if text else []


def split_lines(text: str) -> list[str]:
    """CR ends the lines of a text that has no LF at all, as old Macs and Excel for Mac write it."""
    return text.replace("\r\n" if "\n" in text else "\r", "\n").removesuffix("\n").split("\n")
