"""The fields of CoNLL-U rows, and the single features inside FEATS."""

import re
from collections.abc import Iterator, Mapping, Sequence

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.original import ending_of, without_ending
from hmmstudio.core.corpus.report import Source

STANDARD_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
EMPTY = "_"
UPOS = frozenset("ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split())
FEATURE_PREFIX = "feats:"
NO_FEATURE = "none"  # the tag of a token that lacks the feature
GUESSED = "Guessed=Yes"  # in MISC: the tag is a model's, and so the token is not tagged yet
_GUESSED_IN = "GuessedIn"  # names the guess's column, where the row has other tags that are no guesses
_POS_COLUMNS = ("upos", "xpos")
_RANGE = re.compile(r" *\d+-\d+\s")
_EMPTY_NODE = re.compile(r" *\d+\.\d+\s")
_DECLARATION = re.compile(r"#\s*global\.columns\s*=(.*)")


def is_treebank(source: Source) -> bool:
    """Whether it is a CoNLL-U file whose text was kept."""
    return source.original is not None and source.format.startswith("conllu")


def column_for(tags: Sequence[str]) -> str:
    """The UPOS column holds only Universal Dependencies' own tags."""
    if UPOS.issuperset(set(tags) - {EMPTY}):
        return "upos"
    return "xpos"


def is_feature(column: str) -> bool:
    return column.startswith(FEATURE_PREFIX)


def features_of(feats: str) -> dict[str, str]:
    """`Case=Nom|Number=Sing` as a dictionary."""
    features = {}
    for pair in feats.split("|"):
        name, equals, value = pair.partition("=")
        if equals:
            features[name] = value
    return features


def feature_value(feats: str, column: str) -> str:
    """The tag that a FEATS field gives in a column such as `feats:Case`."""
    return features_of(feats).get(column.removeprefix(FEATURE_PREFIX)) or NO_FEATURE


def with_feature(feats: str, column: str, value: str) -> str:
    """The other features stay as they are, and a new one goes into its alphabetical place."""
    name = column.removeprefix(FEATURE_PREFIX)
    pairs = [pair for pair in feats.split("|") if pair not in ("", EMPTY)]
    names = [pair.partition("=")[0] for pair in pairs]
    if name in names:
        place = names.index(name)
        del pairs[place]
    else:
        place = sum(other.casefold() < name.casefold() for other in names)
    if value not in (NO_FEATURE, EMPTY):
        pairs.insert(place, f"{name}={value}")
    return "|".join(pairs) or EMPTY


class Treebank:
    """The lines of one CoNLL-U or CoNLL-U Plus file. Line numbers count from 1."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = list(lines)
        self.columns: tuple[str, ...] = STANDARD_COLUMNS
        self.heading_size = 0  # lines, down to the one that declares the columns
        first = next((line for line in lines if line.strip()), "")
        if declared := _DECLARATION.match(first):
            self.columns = tuple(declared[1].casefold().split())
            self.heading_size = self.lines.index(first) + 1

    def cells(self, number: int) -> list[str]:
        """Also where an editor has turned the tabs into spaces."""
        line = without_ending(self.lines[number - 1]).strip(" \t")
        cells = line.split("\t")
        if len(cells) < len(self.columns) and len(spaced := re.split("[ \t]+", line)) == len(self.columns):
            return spaced
        return cells + [""] * (len(self.columns) - len(cells))

    def row(self, number: int) -> Mapping[str, str]:
        """The fields by name, exactly as the file has them."""
        return dict(zip(self.columns, self.cells(number), strict=False))

    def has(self, column: str) -> bool:
        if is_feature(column):
            return "feats" in self.columns
        return column.casefold() in self.columns

    def value(self, number: int, column: str) -> str:
        """A token's tag in a column, or in one feature. A guess is no tag."""
        if column in self._guessed_columns(number):
            return EMPTY
        return self._written(number, column)

    def _written(self, number: int, column: str) -> str:
        if is_feature(column):
            return feature_value(self._written(number, "feats"), column)
        if not self.has(column):
            return EMPTY
        return self.cells(number)[self.columns.index(column.casefold())].strip(" ")

    def set_value(self, number: int, column: str, value: str) -> None:
        """It takes the place of any guess, and of the guess's mark."""
        guessed = self._guessed_columns(number)
        if column in guessed:
            for each in filter(self.has, guessed):
                self._write(number, each, EMPTY)
            self._set_in_misc(number, "Guessed", EMPTY)
            self._set_in_misc(number, _GUESSED_IN, EMPTY)
        self._write(number, column, value)

    def mark_guess(self, number: int, column: str) -> None:
        """Says that the token's tag in this column is a guess. An earlier guess in another column goes."""
        for earlier in self._guessed_columns(number)[:1]:
            guess = self._written(number, column)
            self.set_value(number, earlier, EMPTY)
            self._write(number, column, guess)
        self._set_in_misc(number, "Guessed", "Yes")
        others = [self._written(number, each) for each in _POS_COLUMNS if each != column]
        if others != [EMPTY]:
            self._set_in_misc(number, _GUESSED_IN, column)

    def _guessed_columns(self, number: int) -> tuple[str, ...]:
        if GUESSED not in self.lines[number - 1]:
            return ()
        misc = features_of(self._written(number, "misc"))
        if misc.get("Guessed") != "Yes":
            return ()
        if _GUESSED_IN in misc:
            return (misc[_GUESSED_IN],)
        return _POS_COLUMNS

    def _set_in_misc(self, number: int, name: str, value: str) -> None:
        self._write(number, "misc", with_feature(self._written(number, "misc"), name, value))

    def _write(self, number: int, column: str, value: str) -> None:
        if is_feature(column):
            self._write(number, "feats", with_feature(self._written(number, "feats"), column, value))
            return
        cells = self.cells(number)
        cells[self.columns.index(column.casefold())] = value or EMPTY
        self.lines[number - 1] = "\t".join(cells) + ending_of(self.lines[number - 1])

    def is_comment(self, number: int) -> bool:
        return self.lines[number - 1].startswith("#")

    def is_range(self, number: int) -> bool:
        """The row of a written word that the rows below it split, such as `1-2 im`."""
        return self._has_id(number, _RANGE)

    def is_empty_node(self, number: int) -> bool:
        return self._has_id(number, _EMPTY_NODE)

    def _has_id(self, number: int, pattern: re.Pattern[str]) -> bool:
        return pattern.match(self.lines[number - 1]) is not None and self.columns[:1] == ("id",)

    def sentence_lines(self, first_word: int, last_word: int) -> range:
        """From the sentence's first comment to its last word."""
        start = first_word
        while start > 1 and (
            self.is_comment(start - 1) or self.is_range(start - 1) or self.is_empty_node(start - 1)
        ):
            start -= 1
        return range(start, last_word + 1)


def treebank_sentences(corpus: Corpus) -> Iterator[tuple[Treebank | None, list[int]]]:
    """For each sentence, its file and the lines of its words. The file is None unless it is CoNLL-U."""
    opened: dict[int, Treebank] = {}
    for sentence in range(len(corpus)):
        source = corpus.source(sentence)
        if source is None or source.original is None or corpus.lines is None or not is_treebank(source):
            yield None, []
            continue
        if id(source) not in opened:
            opened[id(source)] = Treebank(source.original.lines())
        start = corpus.offsets[sentence]
        stop = corpus.offsets[sentence + 1]
        yield opened[id(source)], corpus.lines[start:stop].tolist()
