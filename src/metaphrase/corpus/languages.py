"""Language codes, names and scripts."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

from metaphrase.errors import UserError

# Tatoeba files these macrolanguages under their main member, but not others (ara, est), so no standard gives the list.
TATOEBA_MEMBERS = {"fas": "pes", "zho": "cmn", "lav": "lvs", "msa": "zsm", "nor": "nob", "swa": "swh"}


def subtags(code: str) -> list[str]:
    return re.split("[-_]", code.strip().lower())


@lru_cache(maxsize=1024)
def base_language(code: str) -> str:
    """'EN-GB', 'en_US' and 'eng' are all 'en'. What is no language code comes back in lower case."""
    from langcodes import Language

    first = subtags(code)[0]
    return (
        (Language.get(first).prefer_macrolanguage().language or first) if re.fullmatch("[a-z]{2,3}", first) else first
    )


def three_letter_code(code: str) -> str:
    """The ISO 639-3 code that Tatoeba's files are named by."""
    from langcodes import Language, tag_is_valid

    first = subtags(code)[0]
    if not (re.fullmatch("[a-z]{2,3}", first) and tag_is_valid(first)):
        raise UserError(f"'{code}' is not a language code. Use one such as en, el or de.")
    three = Language.get(first, normalize=len(first) == 3 and first != "tgl").to_alpha3()
    return TATOEBA_MEMBERS.get(three, three)


def named_language(word: str) -> str | None:
    """The language that one word stands for, as a code or as a name in any language: 'ell', 'Greek', 'Ελληνικά'."""
    from langcodes import find, tag_is_valid

    if re.fullmatch("[a-z]{2,3}", word):
        return base_language(word) if tag_is_valid(word) else None
    try:
        return base_language(str(find(word)))
    except LookupError:
        return None


def script(text: str) -> str:
    """The script of most letters, as Unicode's character names give it: LATIN, GREEK, ARABIC, CJK."""
    names = Counter(unicodedata.name(letter, "?").split()[0] for letter in text[:2000] if letter.isalpha())
    names["CJK"] += names.pop("HIRAGANA", 0) + names.pop("KATAKANA", 0)
    return max(names, key=names.__getitem__) if names.total() else ""


@lru_cache(maxsize=1024)
def language_script(code: str) -> str:
    """The script in which a language writes its own name."""
    from langcodes import Language

    base = base_language(code)
    return script(Language.get(base).autonym()) if re.fullmatch("[a-z]{2,3}", base) else ""
