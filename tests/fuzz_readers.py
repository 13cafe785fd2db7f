"""`python tests/fuzz_readers.py -max_total_time=120`: coverage-guided fuzzing of the readers. It needs atheris."""

import io
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["metaphrase"]):
    from metaphrase.corpus import tmx, xlsx  # noqa: F401
    from metaphrase.corpus.read import read_corpus
    from metaphrase.search.n_best import from_moses
    from metaphrase.text.incoming import incoming_lines
    from metaphrase.text.vector_files import read_vectors

from test_read import MUTABLE

from metaphrase.corpus.settings import ReadSettings
from metaphrase.errors import UserError

SEEDS = [*MUTABLE.items(), ("vectors", b"2 2\ngo 1 2\nstop 3 4\n"), ("lists", b"0 ||| a ||| f= 1 ||| -1\n")]
OPTIONS = [{}, {"encoding": "cp1253"}, {"columns": (2, "el")}, {"target": "de"}]


def read(data, folder):
    """The first byte picks the format, and the second the settings."""
    name, options = SEEDS[data[0] % len(SEEDS)][0], OPTIONS[data[1] % len(OPTIONS)]
    (file := folder / name).write_bytes(data[2:])
    with suppress(UserError):
        if name == "vectors":
            read_vectors(file, {"go"})
        elif name == "lists":
            lines = incoming_lines(io.BytesIO(data[2:]), options.get("encoding"))
            from_moses([line for waiting in lines for line in waiting], 1, name)
        else:
            for pair in read_corpus(file, ReadSettings(**options)).pairs:
                assert all(side.encode() and "\t" not in side and "\n" not in side for side in pair[:2])


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, TemporaryDirectory() as seeds:
        for number, (_, content) in enumerate(SEEDS):
            (Path(seeds) / str(number)).write_bytes(bytes([number, 0]) + content)
        atheris.Setup([*sys.argv, seeds], lambda data: len(data) > 1 and read(data, Path(scratch)))
        atheris.Fuzz()
