"""Excel workbooks."""

import io
import warnings
import zipfile
from itertools import islice
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from metaphrase.corpus.columns import MAX_COLUMNS, Row, read_rows
from metaphrase.corpus.pairs import Reading
from metaphrase.corpus.settings import ReadSettings
from metaphrase.corpus.streams import check_size, read_bytes
from metaphrase.errors import UserError

EXCEL_ROWS = 2**20


def read_xlsx(path: Path, member: str | None, settings: ReadSettings) -> Reading:
    """The pairs of the sheet that has the most. The rows of other sheets are counted as dropped."""
    sheets = _sheets(path, io.BytesIO(read_bytes(path, member, lines=False)))
    readings, errors = {}, []
    for name in sorted(sheets, key=lambda name: -len(sheets[name])):
        try:
            readings[name] = read_rows(sheets[name], path, settings)
        except UserError as error:
            errors.append(error)
    if not readings:
        raise errors[0] if errors else UserError(f"{path} has no visible sheet.")
    best = max(readings, key=lambda name: len(readings[name].pairs))
    for name, rows in sheets.items():
        for line, _ in rows if name != best else []:
            readings[best].drop(f"on the other sheet '{name}'", line)
    return readings[best]


def _sheets(path: Path, data: io.BytesIO) -> dict[str, list[Row]]:
    try:
        check_size(path, sum(part.file_size for part in zipfile.ZipFile(data).infolist()), 0)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no text
            book = load_workbook(data, read_only=True, data_only=True)
            return {sheet.title: _rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}
    except UserError:
        raise
    except Exception as error:  # openpyxl has no error type of its own for a damaged file
        raise UserError(f"{path} is damaged, cut off or not an .xlsx workbook ({error}).") from error


def _rows(sheet: Any) -> list[Row]:
    sheet.reset_dimensions()  # some programs state a wrong size
    rows = enumerate(islice(sheet.iter_rows(), EXCEL_ROWS), 1)
    return [(line, texts) for line, cells in rows if any(texts := [_text(cell) for cell in cells[:MAX_COLUMNS]])]


def _text(cell: Any) -> str:
    if cell.value is None or cell.data_type == "e":  # #N/A is no translation
        return ""
    return unescape(str(cell.value)).encode("utf-16", "surrogatepass").decode("utf-16")
