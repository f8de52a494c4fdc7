"""Whether words that were decoded as Windows-1252 are spelt as a Western language could spell them."""

import re
from collections import Counter

_GARBLED_WORD = re.compile(
    r"[^\0-\x7f‘’“”«»…–—\xa0]{3}|^[^\0-\x7f‘’“”«»…–—\xa0þÞ]{2}(?![a-z])"  # a run of accents and signs
    r"|[A-Za-z][³¹¿±¶¼¾£¥¯ƒ‚ˆ]+[a-z]|[a-z]{3}[³¹¿±¶¼]|^[³£¯][a-z]|ƒ[A-Za-z]|[a-z]Ÿ"  # a sign for a letter
)
_WESTERN = """
    àâæçéèêëîïôœùûüÿ äöüßé áéíñóúü áàâãçéêíóôú àèéìíòóù àçèéíïòóúü æøåéóô åäöéšž áðéíóúýþæöø äöõüšž éèëïöüá
""".split()
_LOOKALIKES = {  # alphabets that pass for accented Western letters
    "cp1250": ("áčďéěíňóřšťúůýžľôä", "ąćęłńóśźż", "áéíóöőúüű", "čćđšž", "ăâîşţ"),
    "cp1254": ("çğıöşüâİ",),
    "cp1257": ("ąčęėįšųūž", "āčēģīķļņšūž"),
}
_DISGUISED = [
    alphabet.encode(encoding).decode("cp1252", "ignore").lower()
    for encoding, alphabets in _LOOKALIKES.items()
    for alphabet in alphabets
]
_MISPLACED = re.compile(  # each letter where no Western language puts it
    r"""
      è[eoujk] | (?<![dhlr])èa | [aeu]è$ | [aeou]èi | ^èl      # č
    | [aeouy]æ | æ[aiou] | [a-z]{2}iæ$                          # ć
    | ^pø[ie] | iø$                                             # ř, ų
    | [ìù].*[jkvyz] | [jkvz].*[ìù].                             # ě, ů
    | ñ(?![aeiouáéíóú]) | œ(ci|[mprwæ]) | ê[dk]                 # ń, ś, ę
    | õ$ | ã[b-df-hj-np-rtv] | º[a-z]{2} | [a-z]{3}º            # ő, ă, ş
    | ^ð | [a-z]þ$ | þ[b-df-hk-np-tz] | ý.*ý | [a-z]{5}ý$       # š, ž, ş, ı
    | [a-z]ç[b-df-hj-np-rtv-z] | [a-z]{2}â$ | [îû][bdgjkpsvz]   # ē, ā, ī, ū
    """,
    re.VERBOSE,
)


def are_garbled(words: list[str]) -> bool:
    """Runs of accents and signs, or letters that suit another code page's language and no Western one.

    `words` are those of a text that have a character beyond ASCII.
    """
    lettered = [word for word in words if len(word) > 1 and re.search(r"[^\W\d]|[^\0-\x7f]{2}", word)]
    if sum(_GARBLED_WORD.search(word) is not None for word in lettered) > len(lettered) / 4:
        return True
    spelt = [word.lower().replace("õe", "ãe") for word in lettered]  # Portuguese has õ only there
    letters = _accented("".join(spelt))
    foreign = _coverage(letters, _DISGUISED)
    if foreign < 0.95:
        return False
    types = set(spelt)
    if sum(map(_is_misspelt, types)) > len(types) / 5:
        return True
    if letters.total() < 3:
        return False
    if not letters.keys() & set("áéíóúøæ") and letters.keys() & set("ýþð"):
        return True  # Icelandic has these, but never alone
    return foreign > _coverage(letters, _WESTERN) + 0.1


def _is_misspelt(word: str) -> bool:
    letters = _accented(word)
    return _MISPLACED.search(word) is not None or (bool(letters) and _coverage(letters, _WESTERN) < 1)


def _accented(text: str) -> Counter[str]:
    return Counter(
        letter for letter in text if letter.isalpha() and letter not in "ºª" and not letter.isascii()
    )


def _coverage(letters: Counter[str], alphabets: list[str]) -> float:
    """The largest share of the letters that one alphabet holds."""
    held = max(sum(letters[letter] for letter in set(alphabet)) for alphabet in alphabets)
    return held / max(letters.total(), 1)
