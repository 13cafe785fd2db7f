"""TMX as translation tools write it."""

import pytest

from metaphrase.corpus import tmx
from metaphrase.corpus.read import read_corpus
from metaphrase.corpus.settings import ReadSettings
from metaphrase.errors import UserError


def unit(*variants, attribute="xml:lang"):
    return "<tu>" + "".join(f'<tuv {attribute}="{code}"><seg>{text}</seg></tuv>' for code, text in variants) + "</tu>\n"


def memory(*units, prolog="", root="<tmx>"):
    return f"{prolog}{root}<header/><body>{''.join(units)}</body></tmx>"


def english(text):
    return unit(("en", text), ("el", "Πάμε."))


def pairs(reading):
    return [pair[:2] for pair in reading.pairs]


GO = [("Go.", "Πάμε.")]


@pytest.fixture
def read(tmp_path):
    def write_and_read(text, saved_as="utf-8", **options):
        (tmp_path / "a.tmx").write_text(text, encoding=saved_as)
        return read_corpus(tmp_path / "a.tmx", ReadSettings(**options))

    return write_and_read


def test_pairs_are_picked_by_code_and_other_units_are_counted(read):
    reading = read(memory(unit(("el", "Πάμε."), ("de", "Geh."), ("en", "Go.")), unit(("en", "Run!"), ("de", "Lauf!"))))
    assert pairs(reading) == GO
    assert reading.first_lines == {"no text in el": [2]}


@pytest.mark.parametrize("attribute", ["xml:lang", "lang"])
@pytest.mark.parametrize(("source", "target"), [("EN-GB", "EL-01"), ("en_US", "gre"), ("eng", "ell")])
def test_codes_match_in_any_spelling(read, source, target, attribute):
    assert pairs(read(memory(unit((source, "Go."), (target, "Πάμε."), attribute=attribute)))) == GO


def test_an_exact_code_wins_over_a_regional_variant(read):
    text = memory(unit(("en-US", "color"), ("en", "hue"), ("en-GB", "colour"), ("el", "χρώμα")))
    assert pairs(read(text)) == [("hue", "χρώμα")]
    assert pairs(read(text, source="en-GB", target="en-US")) == [("colour", "color")]


@pytest.mark.parametrize("tag", ["bpt", "ept", "ph", "it", "ut", "note", "prop"])
def test_native_code_and_notes_are_dropped_and_the_text_after_them_is_kept(read, tag):
    assert pairs(read(memory(english(f"G<{tag}>&lt;b&gt;<sub>x</sub></{tag}>o.")))) == GO


def test_highlighted_text_is_kept(read):
    assert pairs(read(memory(english("<hi>G<g>o</g></hi><!-- x --><![CDATA[.]]>")))) == GO


def test_a_namespace_a_doctype_and_utf16_change_nothing(read):
    prolog = '<?xml version="1.0" encoding="UTF-16"?><!DOCTYPE tmx SYSTEM "tmx14.dtd">'
    assert pairs(read(memory(english("Go."), prolog=prolog, root='<tmx xmlns="urn:tmx14">'), "utf-16")) == GO


def test_a_code_page_is_declared_or_named(read):
    declared = memory(english("Go."), prolog='<?xml version="1.0" encoding="windows-1253"?>')
    assert pairs(read(declared, "cp1253")) == GO
    with pytest.raises(UserError, match=r"data\.encoding"):
        read(memory(english("Go.")), "cp1253")
    assert pairs(read(memory(english("Go.")), "cp1253", encoding="windows-1253")) == GO
    assert pairs(read(memory(english("Go.")), "iso-8859-7", encoding="iso-8859-7")) == GO


def test_a_missing_language_lists_those_present(read):
    with pytest.raises(UserError, match=r"no 'fr'.*el, en"):
        read(memory(english("Go.")), target="fr")


@pytest.mark.parametrize("doctype", ['[<!ENTITY x SYSTEM "{}/x.txt">]', 'SYSTEM "{}/x.dtd"'])
def test_nothing_outside_the_file_is_read(read, tmp_path, doctype):
    (tmp_path / "x.txt").write_text("outside")
    (tmp_path / "x.dtd").write_text('<!ENTITY x "outside">')
    with pytest.raises(UserError, match="Entity 'x' not defined"):
        read(memory(english("Go &x;"), prolog=f"<!DOCTYPE tmx {doctype.format(tmp_path.as_uri())}>"))


def test_entities_cannot_fill_the_memory(read):
    entities = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    with pytest.raises(UserError, match="not readable TMX"):
        read(memory(english("&e10;"), prolog=f"<!DOCTYPE tmx [{entities}]>"))


def test_deep_nesting_is_refused(read):
    with pytest.raises(UserError, match="not readable TMX"):
        read(memory(english("<hi>" * 300 + "</hi>" * 300)))


def test_a_cut_off_file_is_refused(read):
    with pytest.raises(UserError, match=r"a\.tmx.*cut off"):
        read(memory(english("Go."), english("Run!"))[:-30])


def test_only_one_unit_has_to_fit_in_memory(read, monkeypatch):
    monkeypatch.setattr(tmx, "MAX_UNIT_BYTES", 100_000)
    assert len(read(memory(english("Go.") * 3000)).pairs) == 3000
    with pytest.raises(UserError, match="over the limit"):
        read(memory(english("Go. " * 100_000)))
