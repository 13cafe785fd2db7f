"""Putting the report together."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import jinja2

from metaphrase.files import write_text
from metaphrase.report import published, studies
from metaphrase.report.comparisons import comparisons
from metaphrase.report.runs import Run


def write_report(runs: Sequence[Run], rows: published.Rows, folder: Path) -> Path:
    """Write index.html and tables/ into `folder`. `runs` are oldest first; of repeats, the last counts."""
    sections = [
        published.thesis(runs, rows),
        *(study(runs) for study in (studies.beam_width, studies.leak, studies.grid, studies.padding)),
        published.slides(runs, rows),
        studies.reversal(runs),
        *comparisons(runs),
    ]
    sections = [replace(each, tables=[table for table in each.tables if table.rows]) for each in sections]
    sections = [each for each in sections if each.tables]
    (folder / "tables").mkdir(parents=True, exist_ok=True)
    for table in (table for section in sections for table in section.tables):
        for suffix, text in {"md": table.markdown(), "csv": table.csv(), "tex": table.latex()}.items():
            write_text(folder / "tables" / f"{table.name}.{suffix}", text)
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    template = environment.from_string(files(__package__).joinpath("page.html").read_text(encoding="utf-8"))
    write_text(folder / "index.html", template.render(sections=sections, runs=len(runs)))
    return folder / "index.html"
