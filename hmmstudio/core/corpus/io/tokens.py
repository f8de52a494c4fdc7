"""Cuts a token such as cats/NNS, घर_N_NN or cats|NNS|cat into its fields."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, partial

from hmmstudio.core.corpus.io.base import Fields, Malformed, Offer
from hmmstudio.core.corpus.io.escapes import unescaped
from hmmstudio.core.corpus.io.plausibility import tag_shape
from hmmstudio.core.notation import quoted

SEPARATORS = ("/", "_", "\\", "|", "=", "::", "^", "#", "@", "~", "+", "￨", "／", ":", "-")
_IN_PROSE_TOO = (":", "-", "+", "@", "#")
_SPAN_TAG_CELL = re.compile(r"[,;][BI]-")  # in a CSV row such as Oslo,B-LOC
_LESS_USUAL = 0.6


def holders(separator: str, tokens: Sequence[str]) -> list[str]:
    """The tokens that have something on both sides of the separator."""
    return [token for token in tokens if separator in token[1:-1]]


def likely_separators(tokens: Sequence[str]) -> dict[str, list[str]]:
    """Those that about the most tokens hold, each with its tokens."""
    joined = "".join(tokens)
    if "\\x{" in joined:  # only the studio writes these escapes
        return {"/": holders("/", tokens)}
    least = max(len(tokens) / 4, 0.8 * len(holders("/", tokens)))
    found = {mark: holders(mark, tokens) for mark in SEPARATORS if joined.count(mark) > least}
    for mark in _IN_PROSE_TOO:
        endings = [token.rpartition(mark)[2] for token in found.get(mark, ())]
        if endings and (len(endings) < 3 or tag_shape(endings) < 0.6):
            del found[mark]
    if _SPAN_TAG_CELL.search(joined):
        found.pop("-", None)
    if found.get("::"):
        found.pop(":", None)
    most = max(map(len, found.values()), default=0)
    if len(found.get("/", ())) == len(tokens) and len({token.rpartition("/")[2] for token in tokens}) == 1:
        return {"/": found.get("/", [])}  # one tag throughout gives the measure nothing to go by
    return {mark: held for mark, held in found.items() if len(held) >= 0.9 * most > 0}


def usual_fields(separator: str, tokens: Sequence[str]) -> int:
    """How many fields most tokens have, if they are cut at every separator."""
    counts = Counter(token.count(separator) + 1 for token in tokens if separator in token)
    return max(counts, key=lambda fields: (counts[fields], -fields), default=2)


def cuts_of(separator: str, tokens: Sequence[str], fit: float) -> list[Offer]:
    """A second separator may belong to the word, or to the tag, or stand before a third field."""
    offers = [Offer(fit, separator, "last")]
    several = [token for token in tokens if token[1:-1].count(separator) > 1]
    if len(several) < max(len(tokens) / 5, 3) or any("\\x{" in token for token in tokens):
        return offers
    endings = [token.rpartition(separator)[2] for token in several]
    if len(set(endings)) == 1 and separator == "/":
        return offers
    has_span_tags = any(ending.startswith(("B-", "I-")) for ending in endings)
    joins_tags = separator == "_" and not has_span_tags  # as India's standard tag set does
    if joins_tags:
        offers.append(Offer(fit, separator, "first"))
    else:
        offers.append(Offer(fit * _LESS_USUAL, separator, "first"))
    if len(several) > 0.7 * len(tokens):
        if joins_tags:
            fit *= _LESS_USUAL
        offers.append(Offer(fit, separator, "every"))
    return offers


@cache  # files that share a parser share their records
def parser(separator: str, cut: str, fields: int) -> Callable[[str], Fields]:
    """The function that cuts one token."""
    if cut == "every":
        return partial(_at_every, separator, fields)
    if cut == "first":
        return partial(_at_first, separator)
    if separator == "/":
        return _at_last_slash
    return partial(_at_last, separator)


def _at_last_slash(token: str) -> Fields:
    word, _, tag = token.rpartition("/")
    if not (word and tag):
        return _fault(token, "/")
    if "\\" in token:
        return unescaped(word.replace("\\/", "/")), unescaped(tag)
    return word, tag


def _at_last(separator: str, token: str) -> Fields:
    if token == separator * 3:
        return separator, separator
    word, _, tag = token.rpartition(separator)
    if word and tag:
        return word, tag
    return _fault(token, separator)


def _at_first(separator: str, token: str) -> Fields:
    """A tag in capitals starts after the word's last small letter, so New_York_N_NNP keeps its name whole."""
    mark = re.escape(separator)
    match = re.fullmatch(rf"(.+?){mark}((?:[A-Z0-9$-]+{mark})*[A-Z0-9$-]+)", token)
    match = match or re.fullmatch(rf"(.+?){mark}(.+)", token)
    if match is None:
        return _fault(token, separator)
    return match.groups()


def _at_every(separator: str, fields: int, token: str) -> Fields:
    parts = token.split(separator)
    if len(parts) == fields:
        return tuple(parts)
    if fields == 3 and len(parts) > 3 and len(parts) % 2:
        # A word that holds the separator has a lemma that holds it too, as in 1/2/CD/1/2.
        size = len(parts) // 2
        for alone in (size, 2 * size, 0):
            rest = parts[:alone] + parts[alone + 1 :]
            pair = [separator.join(rest[:size]), separator.join(rest[size:])]
            if pair[0].casefold() == pair[1].casefold():
                pair.insert(alone // size, parts[alone])
                return tuple(pair)
    return Malformed(f"the token {quoted(token)} does not have {fields} parts, as the others do")


def _fault(token: str, separator: str) -> Malformed:
    fault = "no word"
    if separator not in token:
        fault = "no tag"
    elif token.endswith(separator):
        fault = "an empty tag"
    return Malformed(f"the token {quoted(token)} has {fault}")
