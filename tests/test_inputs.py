"""What people bring, through each way in: `data=files`, `metaphrase corpus` and `metaphrase translate`."""

import gzip
import io
import os
import shutil
import subprocess
import sys
import threading
import unicodedata

import pytest
from conftest import ROOT, STORED
from test_read import as_bytes, as_csv, as_json_lines, as_xlsx, as_zip
from toys import COUNTING, CPU, train_toy

from metaphrase import Pair, SearchSettings, Translator, UserError
from metaphrase.corpus.prepare import read_part
from metaphrase.corpus.split import PARTS
from metaphrase.corpus.streams import read_lines
from metaphrase.files import read_json
from metaphrase.pipeline.compose import compose
from metaphrase.pipeline.job import Job
from metaphrase.text.incoming import incoming_lines

PAIRS = [pair[:2] for pair in COUNTING] + [('Say "€, ΐ"?', 'Πες "€, ΐ";'), ("=1+1 <b>${x}</b>", "=1+1 <b>${χ}</b>")]
TSV = "".join(f"{english}\t{greek}\n" for english, greek in PAIRS)
ENGLISH, GREEK = ("".join(f"{pair[side]}\n" for pair in PAIRS) for side in (0, 1))
UNITS = "".join(
    f'<tu><tuv xml:lang="EL-01"><seg><![CDATA[{greek}]]></seg></tuv>'
    f'<tuv lang="eng"><seg><![CDATA[{english}]]></seg></tuv></tu>'
    for english, greek in PAIRS
)
FORMS = {
    "utf-16 and crlf": {"a.txt": TSV.replace("\n", "\r\n").encode("utf-16")},
    "decomposed": {"a.tsv": unicodedata.normalize("NFD", TSV).replace(";", "\u037e").replace("ε\u0301", "\u1f73")},
    "title, ids and semicolons": {
        "a.csv": as_csv(
            [["My pairs"], [], ["id", "Greek", "English"], *([n, b, a] for n, (a, b) in enumerate(PAIRS))],
            delimiter=";",
        )
    },
    "columns the wrong way round": {
        "a.csv.gz": gzip.compress(as_csv(pair[::-1] for pair in PAIRS).encode("utf-8-sig"))
    },
    "json lines": {"a.jsonl": as_json_lines({"translation": {"el": b, "en": a}} for a, b in PAIRS)},
    "tmx": {"a.tmx": f"<tmx><body>{UNITS}</body></tmx>"},
    "line-aligned": {
        "a.en": ENGLISH.replace(" ", "\u2028", 1) + "Alone.\n",
        "a.el": GREEK.replace(" ", "\r", 1) + "\n",
    },
    "line-aligned by cr": {"a.en": ENGLISH.replace("\n", "\r"), "a.el": GREEK},
    "a zip that points outside": {"a.zip": as_zip({"x/y.en": ENGLISH, "x/y.el": GREEK, "../../escaped": "!"})},
}
REFUSED = {
    "windows-1253": {"a.tsv": TSV.encode("cp1253")},
    "has 86 lines and .* has 87": {"a.en": ENGLISH, "a.el": GREEK + "Άλλο.\n"},
    "sides are swapped": {"a.en": GREEK, "a.el": ENGLISH},
    "HTML page": {"a.tsv": "<!DOCTYPE html><html>Not found</html>"},
    "cut-off archive": {"a.tsv.gz": gzip.compress(TSV.encode())[:-20]},
    "no usable pair": {"a.csv": "\n\n"},
}


@pytest.fixture
def written(tmp_path):
    def write(files):
        for name, content in files.items():
            (tmp_path / name).write_bytes(as_bytes(content))
        return tmp_path / next(iter(files))

    return write


@pytest.fixture
def job(tmp_path):
    for name in ("conf", "stages"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "dvc.yaml", tmp_path)
    return lambda file, *more: Job(tmp_path, compose(tmp_path, ["data=files", f"data.train={file}", *more], False))


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_pairs_to_the_command_and_to_the_pipeline(form, written, command, job):
    file = written(FORMS[form])
    assert command("corpus", file).out == TSV
    folder = job(file).folder("preprocess")
    assert sorted(pair[:2] for part in PARTS for pair in read_part(folder, part)) == sorted(PAIRS)
    assert not list(file.parent.parent.parent.rglob("escaped"))


def test_a_workbook_and_a_named_code_page_reach_the_pipeline(written, job):
    files = {"a.xlsx": as_xlsx(pairs=PAIRS[:-1])}, {"b.tsv": TSV.encode("cp1253")}
    for file, count in zip(map(written, files), (85, 86), strict=True):
        record = read_json(job(file, "data.encoding=windows-1253").folder("preprocess") / "corpus.json")
        assert sum(record["pairs"].values()) == count


@pytest.mark.parametrize("cause", REFUSED)
def test_the_command_and_the_pipeline_refuse_alike(cause, written, command, job):
    file = written(REFUSED[cause])
    with pytest.raises(SystemExit, match=cause):
        command("corpus", file)
    with pytest.raises(UserError, match=cause):
        job(file).folder("preprocess")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1253"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_text_to_translate_reads_alike_from_a_pipe_and_a_file(encoding, end, written, command):
    text = end.join(["One\u00a0two. ", "", "\tThree."]).encode(encoding)
    options = ["--encoding", encoding] * (encoding == "cp1253")
    from_pipe = command("translate", STORED, *options, given=text)
    from_file = command("translate", STORED, *options, "--input", written({"text.txt": text}))
    assert from_pipe.out == from_file.out == "Ένα δύο.\n\nΤρία.\n"


def test_a_vocabulary_that_the_corpus_cannot_fill_is_mentioned(written, job, capsys):
    job(written({"a.tsv": TSV}), "recipe=tuned", "text.vocabulary=9000").folder("preprocess")
    assert "text.vocabulary is 9,000, and this corpus fills only" in capsys.readouterr().err


def test_vectors_of_the_wrong_size_fail_before_any_stage(written, job, tmp_path):
    wrong = job(written({"a.tsv": TSV}), "vectors=files", f"vectors.source={written({'v.txt': 'one 1 2 3'})}")
    with pytest.raises(UserError, match="vectors of size 3"):
        wrong.folder("download")
    assert not (tmp_path / ".cache").exists()


def test_a_word_model_with_placeholders_carries_names_numbers_and_addresses_through():
    trained, _ = train_toy(text={"placeholders": True}, epochs=60)
    translations = Translator(trained, SearchSettings(3), CPU).translate(["Two 1,234 one.", "Two Zorba a@b.gr."])
    assert translations[0] == "Δύο 1,234 ένα."
    assert "Zorba" in translations[1] and "a@b.gr" in translations[1]


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory by ulimit")
@pytest.mark.parametrize(
    ("name", "piece", "cause"),
    [("a.tsv.gz", b"x" * 999 + b"\n", "over the limit"), ("b.tsv.gz", b"x" * 1000, "line 1: longer than the limit")],
    ids=["size", "line"],
)
def test_input_past_a_limit_is_refused_in_little_memory(name, piece, cause, written):
    file = written({name: gzip.compress(piece * 10_000) * 200})
    script = f"ulimit -v 300000; {sys.executable} -c 'from metaphrase.cli import main; main()' corpus {file}"
    assert cause in subprocess.run(script, shell=True, capture_output=True, text=True).stderr


@pytest.mark.parametrize("text", [{}, {"tokens": "subwords"}], ids=["words", "subwords"])
@pytest.mark.parametrize(("usual", "typed"), [("'", "’"), ("’", "'")])
def test_either_apostrophe_is_read_as_the_one_that_the_corpus_has(text, usual, typed):
    trained, _ = train_toy([Pair(f"It{usual}s one.", "Ένα.")] * 5 + [Pair(f"It{typed}s.", "Δύο.")], text=text, epochs=1)
    translator = Translator(trained, SearchSettings(), CPU)
    assert translator.align(Pair(f"It{typed}s one.", "Ένα.")).source_tokens == (
        translator.align(Pair(f"It{usual}s one.", "Ένα.")).source_tokens
    )
    assert usual in trained.tokenizers.source.with_usual_quotes(f"It{typed}s")


def test_a_named_code_page_does_not_garble_unicode_in_a_memory_or_a_pipe(written, command):
    assert command("corpus", written(FORMS["tmx"]), "--encoding", "cp1252").out == TSV
    assert list(incoming_lines(io.BytesIO("café\n".encode()), "cp1252")) == [["café"]]


def test_lines_that_end_in_cr_may_fill_more_than_the_longest_line(written):
    text = ("x" * 99 + "\r").encode() * 30_000
    from_pipe = [line for waiting in incoming_lines(io.BytesIO(text), None) for line in waiting]
    assert from_pipe == read_lines(written({"a.txt": text}), None) == ["x" * 99] * 30_000


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe_is_read_like_a_file(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=["One.\nTwo.\n"], daemon=True).start()
    assert read_lines(pipe, None) == ["One.", "Two."]
