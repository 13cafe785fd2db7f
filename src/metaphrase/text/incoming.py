"""Lines from a pipe or a terminal, as they arrive."""

import codecs
import io
from collections.abc import Iterator
from itertools import chain

from metaphrase.corpus.streams import MAX_LINE_BYTES, UTF16_MARKS, code_page, is_binary, split_lines, without_marks
from metaphrase.errors import UserError


def incoming_lines(stream: io.BufferedIOBase, encoding: str | None) -> Iterator[list[str]]:
    """All the whole lines that are waiting: many from a file, one from a person who types."""
    first = stream.read1(MAX_LINE_BYTES)
    # A byte-order mark names its encoding. A detector would have to wait for the end of the input.
    name = "utf-16" if first.startswith(UTF16_MARKS) else code_page(first, encoding) or "utf-8"
    decoder, pending, has_line_feeds = codecs.getincrementaldecoder(name)(), "", False
    try:
        for chunk in chain([first], iter(lambda: stream.read1(MAX_LINE_BYTES), b"")):
            if is_binary(text := decoder.decode(chunk)):
                raise UnicodeError
            *lines, pending = (pending + without_marks(text)).split("\n")
            has_line_feeds |= bool(lines)
            if not has_line_feeds and len(pending) > MAX_LINE_BYTES:
                *lines, pending = pending.split("\r")
            if max(map(len, [pending, *lines])) > MAX_LINE_BYTES:
                raise UserError(f"The input has a line longer than the limit of {MAX_LINE_BYTES:,} characters.")
            if lines:
                yield lines
        decoder.decode(b"", final=True)
    except UnicodeError:
        raise UserError(f"The input is not {name} text. Name its encoding with --encoding, such as cp1253.") from None
    if pending:
        yield [pending] if has_line_feeds else split_lines(pending)
