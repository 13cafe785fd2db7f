"""A table, and its three text formats. In each of them a user's sentence stays text."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "±": r"$\pm$"},
}


@dataclass(frozen=True)
class Number:
    value: float
    margin: float | None = None
    digits: int = 1

    def parts(self) -> list[str]:
        return ["" if each is None else f"{each:.{self.digits}f}" for each in (self.value, self.margin)]

    def __str__(self) -> str:
        return " ± ".join(filter(None, self.parts()))


Cell = str | Number


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    note: str
    rows: Sequence[dict[str, Cell]]

    @property
    def header(self) -> list[str]:
        """The columns that hold anything."""
        names = dict.fromkeys(name for row in self.rows for name in row)
        return [name for name in names if any(row.get(name) for row in self.rows)]

    def cells(self, name: str) -> list[Cell]:
        return [row.get(name, "") for row in self.rows]

    def is_numeric(self, name: str) -> bool:
        return any(isinstance(cell, Number) for cell in self.cells(name))

    def texts(self) -> list[list[str]]:
        header = self.header
        return [header, *([str(row.get(name, "")) for name in header] for row in self.rows)]

    def markdown(self) -> str:
        header, *rows = ([_markdown(text) for text in row] for row in self.texts())
        rule = ["---:" if self.is_numeric(name) else "---" for name in self.header]
        lines = "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))
        return f"**{_markdown(self.title)}**\n\n{lines}\n{_markdown(self.note)}\n"

    def csv(self) -> str:
        """A margin has a column of its own, so that both are numbers to a spreadsheet."""
        columns = []
        for name in self.header:
            parts = [cell.parts() if isinstance(cell, Number) else [_inert(cell), ""] for cell in self.cells(name)]
            values, margins = zip(*parts, strict=True)
            columns += [(name, *values)] + [(f"{name} margin", *margins)] * any(margins)
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(zip(*columns, strict=True))
        return "\ufeff" + text.getvalue()  # the mark tells Excel that this is UTF-8

    def latex(self) -> str:
        header, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in self.texts())
        alignment = "".join("r" if self.is_numeric(name) else "l" for name in self.header)
        lines = [
            r"% Needs \usepackage{booktabs}; Greek or Persian text needs XeLaTeX or LuaLaTeX.",
            r"\begin{table}\centering",
            rf"\caption{{{_latex(self.title)}. {_latex(self.note)}}}",
            rf"\begin{{tabular}}{{{alignment}}}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&$~]|(?<!\w)_|_(?!\w)", r"\\\g<0>", text)


def _latex(text: str) -> str:
    return text.translate(str.maketrans(_LATEX))


def _inert(text: str) -> str:
    return "'" + text if text.startswith(("=", "+", "-", "@")) else text
