"""Corpus files as people save them."""

import csv
import gzip
import io
import json
import subprocess
import sys
import zipfile

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from metaphrase.corpus import streams
from metaphrase.corpus.languages import base_language, three_letter_code
from metaphrase.corpus.pairs import normalise
from metaphrase.corpus.read import corpus_files, read_corpus
from metaphrase.corpus.settings import ReadSettings
from metaphrase.errors import UserError

PAIRS = [("Go.", "Πάμε."), ("How are you?", "Τι κάνεις;"), ("Yes, I do.", "Ναι, το κάνω."), ('Say "no".', 'Πες "όχι".')]
TSV = "".join(f"{english}\t{greek}\n" for english, greek in PAIRS)
SEEDED = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_xlsx(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


def as_json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def as_zip(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def pairs(reading):
    return [pair[:2] for pair in reading.pairs]


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, content, **options):
        (tmp_path / name).write_bytes(as_bytes(content))
        return read_corpus(tmp_path / name, ReadSettings(**options))

    return write_and_read


@pytest.fixture
def read_sides(tmp_path):
    def write_and_read(english, greek, **options):
        (tmp_path / "train.en").write_bytes(as_bytes(english))
        (tmp_path / "train.el").write_bytes(as_bytes(greek))
        return read_corpus(tmp_path / "train", ReadSettings(**options))

    return write_and_read


FILES = {
    "plain.tsv": TSV,
    "credits.txt": "".join(f"{a}\t{b}\tCC-BY 2.0 Attribution: #{n} (CM)\n" for n, (a, b) in enumerate(PAIRS)),
    "quoted.tsv": as_csv(PAIRS, delimiter="\t"),
    "greek-first.tsv": "".join(f"{b}\t{a}\n" for a, b in PAIRS),
    "labels.tsv": "".join(f"en\tel\t{a}\t{b}\n" for a, b in PAIRS),
    "header.tsv": "EL\tEN\n" + "".join(f"{b}\t{a}\n\n" for a, b in PAIRS),
    "commas.csv": as_csv(PAIRS),
    "commas.txt": as_csv(PAIRS),
    "semicolons.csv": as_csv(PAIRS, delimiter=";"),
    "all-quoted.csv": as_csv([("source", "target"), *PAIRS], quoting=csv.QUOTE_ALL),
    "typed.csv": "English;Greek\n" + TSV.replace("\t", ";"),
    "typed-no-header.csv": TSV.replace("\t", ";"),
    "title.csv": as_csv([("My corpus", "2024"), ("", ""), ("Αγγλικά", "Ελληνικά"), *PAIRS]),
    "ids.csv": as_csv((n, f"s-{n}", a, b) for n, (a, b) in enumerate(PAIRS)),
    "notes.csv": as_csv([("text_en", "Greek (Modern)", "note"), *PAIRS]),
    "unknown-header.csv": as_csv([("left", "right"), *PAIRS]),
    "line-breaks.csv": as_csv((a.replace(" ", "\n"), b) for a, b in PAIRS),
    "mac.csv": as_csv(PAIRS, lineterminator="\r"),
    "doubled-cr.csv": as_csv(PAIRS, lineterminator="\r\r\n"),
    "book.xlsx": as_xlsx(About=[("Author", "Me")], Pairs=[("id", "en", "el"), *((1, *pair) for pair in PAIRS)]),
    "flat.jsonl": as_json_lines({"el": b, "id": 1, "en": a} for a, b in PAIRS),
    "nested.jsonl": as_json_lines({"translation": {"en": a, "el": b}} for a, b in PAIRS),
    "unknown-keys.jsonl": as_json_lines({"a": a, "b": b} for a, b in PAIRS),
    "memory.tmx": "<tmx><body>{}</body></tmx>".format(
        "".join(f'<tu><tuv lang="en"><seg>{a}</seg></tuv><tuv lang="el"><seg>{b}</seg></tuv></tu>' for a, b in PAIRS)
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_every_form_gives_the_same_pairs_plain_or_packed(read, name):
    assert pairs(read(name, FILES[name])) == PAIRS
    assert pairs(read(name + ".gz", gzip.compress(as_bytes(FILES[name])))) == PAIRS
    assert pairs(read("a.zip", as_zip({"_about.txt": "Hello", name: FILES[name], "__MACOSX/._a": ""}))) == PAIRS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["plain.tsv", "flat.jsonl"])
def test_unicode_needs_no_setting(read, name, encoding):
    assert pairs(read(name, FILES[name].replace("\n", "\r\n").rstrip().encode(encoding))) == PAIRS


@pytest.mark.parametrize("encoding", ["windows-1253", "iso-8859-7", "cp737", "mac-greek", "utf-16-le"])
def test_other_encodings_are_named_and_never_guessed(read, encoding):
    with pytest.raises(UserError, match=r"a\.tsv.*data\.encoding or --encoding"):
        read("a.tsv", TSV.encode(encoding))
    assert pairs(read("a.tsv", TSV.encode(encoding), encoding=encoding)) == PAIRS


@pytest.mark.parametrize("encoding", ["windows-1253", "iso-8859-7", "latin-1"])
def test_the_encoding_setting_does_not_garble_a_utf8_file(read, encoding):
    assert pairs(read("a.tsv", TSV, encoding=encoding)) == PAIRS
    assert pairs(read("a.tsv", "€3\t3 €\n", encoding=encoding)) == [("€3", "3 €")]


def test_quotation_marks_in_tsv_are_text_unless_all_fit_a_spreadsheet(read):
    text = '"Go."\t"Πάμε."\n"No," he said.\tΌχι.\n'
    assert pairs(read("a.tsv", text)) == [('"Go."', '"Πάμε."'), ('"No," he said.', "Όχι.")]


def test_greek_questions_do_not_make_the_semicolon_a_delimiter(read):
    assert pairs(read("a.csv", "Who?,Ποιος;\nWhy?,Γιατί;\n")) == [("Who?", "Ποιος;"), ("Why?", "Γιατί;")]


@pytest.mark.parametrize("header", ["1\t2", "source\ttarget", "English\tDeutsch", "English\tTranslation"])
def test_a_header_is_no_pair_where_scripts_are_alike(read, header):
    assert pairs(read("a.txt", f"{header}\nGo.\tGeh.\n", target="de")) == [("Go.", "Geh.")]


@pytest.mark.parametrize("header", ["de\ten", "Translation\tEnglish"])
def test_a_header_picks_the_columns_where_scripts_are_alike(read, header):
    assert pairs(read("a.txt", f"{header}\nGeh.\tGo.\n", target="de")) == [("Go.", "Geh.")]


@pytest.mark.parametrize("first", [("Hi", "Γεια"), ("Greek", "Ελληνικά"), ("OK", "OK"), ("Source", "Πηγή")])
def test_a_short_first_pair_is_no_header(read, first):
    assert pairs(read("a.tsv", "\t".join(first) + "\n" + TSV)) == [first, *PAIRS]


def test_ambiguous_columns_need_the_setting(read):
    text = "Geh.\tGo.\tΠάμε.\nLauf!\tRun!\tΤρέξε!\n"
    with pytest.raises(UserError, match=r"data\.columns or --columns"):
        read("a.tsv", text)
    assert pairs(read("a.tsv", text, columns=(2, 3))) == [("Go.", "Πάμε."), ("Run!", "Τρέξε!")]
    assert pairs(read("a.tsv", "a\tb\tc\n" + text, columns=("C", "a"), source="el", target="de")) == [
        ("Πάμε.", "Geh."),
        ("Τρέξε!", "Lauf!"),
    ]


@pytest.mark.parametrize("columns", [(0, 1), (1, 3), (1, 1), ("en", "fr")])
def test_columns_that_the_file_lacks_are_refused(read, columns):
    with pytest.raises(UserError, match="not two of its columns"):
        read("a.tsv", "en\tel\n" + TSV, columns=columns)


def test_bad_rows_are_counted_with_their_line(read):
    reading = read("a.tsv", TSV + "alone\nblank\t\nI\tsee.\tΒλέπω.\nRun!\tΤρέξε!\ta note\n")
    assert pairs(reading) == [*PAIRS, ("Run!", "Τρέξε!")]
    assert list(reading.first_lines.values()) == [[5], [6], [7]]


def test_a_sentence_cut_by_an_unquoted_comma_is_dropped(read):
    reading = read("a.csv", "en,el\nGo.,Πάμε.\nYes I do.,Ναι, το κάνω.\n")
    assert pairs(reading) == PAIRS[:1]
    assert reading.first_lines == {"too many columns, from an unquoted ','": [3]}


def test_a_broken_json_line_is_counted(read):
    reading = read("a.jsonl", FILES["flat.jsonl"] + '{"en": "\\ud800", "el": "α"}\n' + "[" * 100_000)
    assert pairs(reading) == PAIRS
    assert reading.first_lines == {"not a JSON object": [5, 6]}


def test_a_spreadsheet_error_is_no_translation(read):
    assert pairs(read("a.xlsx", as_xlsx(Pairs=[*PAIRS, ("Run!", "#N/A")]))) == PAIRS


@pytest.mark.parametrize("inside", ["\u2028", "\x85", "\f", "\r"])
def test_only_line_feeds_end_aligned_lines(read_sides, inside):
    assert pairs(read_sides(f"a{inside}b\r\nc\r\n", "α\nγ")) == [("a b", "α"), ("c", "γ")]


def test_a_line_blank_on_one_side_drops_only_its_pair(read_sides):
    reading = read_sides("a\n\nc\n", "α\nβ\nγ\n")
    assert pairs(reading) == [("a", "α"), ("c", "γ")]
    assert reading.dropped == {"blank on one side": 1}


def test_aligned_files_of_different_lengths_are_refused(read_sides):
    with pytest.raises(UserError, match=r"train\.en has 3 lines and .*train\.el has 2"):
        read_sides("a\nb\nc\n", "α\nβ\n")


def test_aligned_files_can_share_a_zip(read):
    assert pairs(read("a.zip", as_zip({"README": "", "a.el-en.el": "α\n", "a.el-en.en": "a\n"}))) == [("a", "α")]


def test_a_stem_or_either_side_finds_both_files(tmp_path):
    files = [tmp_path / "v1.2.en", tmp_path / "v1.2.el.gz"]
    files[0].touch()
    with pytest.raises(UserError, match=r"v1\.2\.el"):
        corpus_files(tmp_path / "v1.2", ReadSettings())
    files[1].touch()
    for path in tmp_path / "v1.2", *files:
        assert corpus_files(path, ReadSettings()) == files


UNUSABLE = {
    "empty.tsv": ("", "no usable pair"),
    "prose.txt": ("Yes, I do.\nNo, thanks.\n", "no usable pair"),
    "header.csv": ("en,el\n", "no usable pair"),
    "german.csv": ("en,de\nGo.,Geh.\n", "does not name both en and el"),
    "open.csv": ('en,el\n"Go.,Πάμε.\n', "line 2: a quotation mark"),
    "page.tsv": ("<!DOCTYPE html>\n<html>403</html>", "HTML"),
    "page.zip": ("<html>403</html>", "HTML"),
    "cut.tsv.gz": (gzip.compress(TSV.encode())[:-9], "cut-off"),
    "cut.zip": (as_zip({"a.tsv": TSV})[:-30], "cut-off"),
    "cut.xlsx": (FILES["book.xlsx"][:-30], "cut off"),
    "two.zip": (as_zip({"a.tsv": TSV, "b.tsv": TSV}), "2 data files"),
    "old.xls": (b"\xd0\xcf\x11\xe0", "xls"),
    "array.json": ('[{"en": "a", "el": "α"}]', "one whole object on each line"),
    "long.tsv.gz": (gzip.compress(b"a\tb\n" + b"c" * (streams.MAX_LINE_BYTES + 1)), "line 2: longer than"),
}


@pytest.mark.parametrize("name", UNUSABLE)
def test_an_unusable_file_is_named_with_the_cause(read, name):
    content, cause = UNUSABLE[name]
    with pytest.raises(UserError, match=f"{name}.*{cause}"):
        read(name, content)


def test_the_size_limit_holds_for_corpora_but_not_for_streams(read, tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "MAX_BYTES", 10)
    with pytest.raises(UserError, match="over the limit"):
        read("a.zip", as_zip({"a.tsv": TSV}))
    with streams.open_binary(tmp_path / "a.zip", "a.tsv") as stream:
        assert stream.read() == TSV.encode()


@pytest.mark.parametrize(
    ("text", "lines"), [("", []), ("\n", [""]), ("a\r\n\nb", ["a", "", "b"]), ("\ufeffa\n", ["a"])]
)
def test_blank_lines_keep_their_place(tmp_path, text, lines):
    (tmp_path / "a.txt").write_bytes(text.encode())
    assert streams.read_lines(tmp_path / "a.txt", None) == lines


def test_language_codes():
    assert [base_language(code) for code in ("EN-GB", "eng", "EL-01", "gre", "pes")] == ["en", "en", "el", "el", "fa"]
    assert [three_letter_code(code) for code in ("el", "de", "fa", "zh", "ar")] == ["ell", "deu", "pes", "cmn", "ara"]
    with pytest.raises(UserError, match="not a language code"):
        three_letter_code("Greek")


def test_importing_the_readers_is_light():
    code = "import sys, metaphrase.corpus.read; sys.exit(bool({'lxml', 'openpyxl', 'langcodes'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)


def sentences(letters):
    return st.text(letters + " ,;\"'\t\n?", max_size=12).map(lambda text: letters[0] + text)


@SEEDED
@given(st.lists(st.tuples(sentences("ab"), sentences("αβ")), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_what_a_spreadsheet_writes_reads_back(read, rows, delimiter):
    reading = read("a.csv", as_csv([("en", "el"), *rows], delimiter=delimiter))
    assert pairs(reading) == [(normalise(english), normalise(greek)) for english, greek in rows]


MUTABLE = {name: as_bytes(content) for name, content in FILES.items() if name != "book.xlsx"} | {
    "a.tsv.gz": gzip.compress(TSV.encode(), mtime=0),
    "a.zip": as_zip({"a.tsv": TSV}),
    "book.xlsx": FILES["book.xlsx"],
}


@settings(SEEDED, max_examples=400)
@given(
    st.sampled_from(list(MUTABLE)),
    st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 9), st.binary(max_size=3)), max_size=3),
)
def test_a_damaged_file_gives_pairs_or_a_message(read, name, changes):
    data = bytearray(MUTABLE[name])
    for place, length, replacement in changes:
        start = place % (len(data) + 1)
        data[start : start + length] = replacement
    try:
        assert all(pair.source and pair.target for pair in read(name, bytes(data)).pairs)
    except UserError as error:
        assert name in str(error)
