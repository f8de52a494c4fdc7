"""Chooses among the readings that the formats offer, on a sample of the file, or asks."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

from hmmstudio.core.corpus.io import text
from hmmstudio.core.corpus.io.base import (
    UNSURE,
    Document,
    Format,
    Malformed,
    Reading,
    ReadOptions,
    find_column,
)
from hmmstudio.core.corpus.io.doubt import Choice, DoubtfulReading, choice_of
from hmmstudio.core.corpus.io.plausibility import (
    PLAUSIBLE,
    Values,
    is_ordinary,
    lemma_evidence,
    plausibility,
    resemblance,
    tag_shape,
)
from hmmstudio.core.corpus.io.registry import Proposal, proposals
from hmmstudio.core.errors import FileError
from hmmstudio.core.notation import quoted

_PARSE_BIT = re.compile(r"(\(\w+)*\*\)*")  # a word's share of a tree, such as (NP*
_SAMPLE_TOKENS = 500
_MOST_CHOICES = 4
_CLOSE = 0.8  # a reading with this share of the best one's score is its rival
_ORDINARY = 0.7  # the least plausibility of a usual reading that nothing speaks against
_UNUSUAL_ORDER = 0.5  # the words usually come first


@dataclass(frozen=True)
class Verdict:
    """How a document is to be read."""

    format: Format
    options: ReadOptions
    tag_number: int | None = None  # the default tag column, where the format does not fix it

    def read(self, document: Document) -> Reading:
        """The whole document, read in this way."""
        reading = self.format.read(document, self.options)
        if not self.format.fixed_columns:
            names = {number: name for name, number in reading.columns.items()}
            reading.default = names.get(self.tag_number or 0)
        return reading


@dataclass(frozen=True)
class _Sample:
    reading: Reading
    columns: dict[int, Values]  # by their numbers in the file
    sound: float  # the share of tokens that are not malformed


@dataclass(frozen=True)
class _Trial:
    verdict: Verdict
    word_number: int
    words: Values
    tags: Values | None
    plausibility: float
    score: float  # the plausibility, weighed by how well the syntax fits and how usual the order is
    fit: float
    sound: float


class Judge:
    """Files that offer the same readings are judged once, so that all files of a corpus are read alike."""

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self._verdicts: dict[Hashable, Verdict] = {}

    def verdict(self, document: Document, offered: list[Proposal] | None = None) -> Verdict:
        """Raises DoubtfulReading if no reading is plausible, or more than one."""
        offered = offered or proposals(document, self._options)
        first = offered[0]
        if len(offered) == 1 and first.format.fixed_columns and first.fit > UNSURE:
            return Verdict(first.format, first.options)
        readings = _readings(document, offered)
        shape = tuple(
            (proposal.options, reading.word_number, *reading.columns) for proposal, reading in readings
        )
        if shape not in self._verdicts:
            trials = [
                trial for proposal, reading in readings for trial in _trials(proposal, reading, document)
            ]
            trials.sort(key=lambda trial: -trial.score)
            self._verdicts[shape] = _decide(trials, document, self._options)
        return self._verdicts[shape]


def _readings(document: Document, offered: list[Proposal]) -> list[tuple[Proposal, Reading]]:
    """Nothing is read yet: a reading's sentences come on demand."""
    readings = []
    errors = []
    for proposal in offered:
        sampled = document
        if not proposal.format.nested and any(map(str.strip, document.head)):
            sampled = document.opening
        try:
            reading = proposal.format.read(sampled, proposal.options)
            readings.append((proposal, reading))
        except FileError as error:
            errors.append(error)
    if not readings:
        raise errors[0]
    return readings


def _sample(reading: Reading) -> _Sample:
    records: list[Hashable] = []
    for _, sentence in reading.sentences:
        records += sentence[:_SAMPLE_TOKENS]
        if len(records) >= _SAMPLE_TOKENS:
            break
    parsed = (reading.parse(record) for record in records if not isinstance(record, Malformed))
    rows = [fields for fields in parsed if not isinstance(fields, Malformed)]
    numbers = [reading.word_number, *reading.columns.values()]
    columns = {number: Values([row[place] for row in rows]) for place, number in enumerate(numbers)}
    return _Sample(reading, columns, len(rows) / max(len(records), 1))


def _trials(proposal: Proposal, reading: Reading, document: Document) -> Iterator[_Trial]:
    """A trial for each column that could hold the words, with each that could then hold the tags."""
    sample = _sample(reading)
    asked = _asked_tag_column(sample, proposal.options, document.name)
    if proposal.fit > UNSURE and (trial := _ordinary_trial(proposal, sample, asked)):
        yield trial
        return
    candidates = _word_columns(sample, asked)
    for word in candidates:
        words = sample.columns[word]
        options = proposal.options
        if word != reading.word_number:
            options = replace(options, word_column=str(word))
        weight = proposal.fit * sample.sound * _word_weight(sample, word)
        earlier = [sample.columns[number] for number in candidates[: candidates.index(word)]]
        if any(resemblance(column, words) > 0.3 for column in earlier[1:]):
            weight *= _UNUSUAL_ORDER  # after the tags too, a word comes before its lemma
        if earlier:
            weight *= _UNUSUAL_ORDER
        for tag, measure in _tag_columns(sample, word, asked).items():
            verdict = Verdict(proposal.format, options, tag)
            tags = sample.columns.get(tag or 0)
            yield _Trial(verdict, word, words, tags, measure, measure * weight, proposal.fit, sample.sound)


def _ordinary_trial(proposal: Proposal, sample: _Sample, asked: int | None) -> _Trial | None:
    """The only trial of two columns that give no reason to doubt the usual order."""
    if len(sample.columns) != 2:
        return None
    (word, words), (tag, tags) = sample.columns.items()
    if asked not in (None, tag) or word > tag or not tags.filled or not is_ordinary(words, tags):
        return None
    measure = max(plausibility(words, tags), _ORDINARY)
    score = measure * proposal.fit * sample.sound * _word_weight(sample, word)
    verdict = Verdict(proposal.format, proposal.options, tag)
    return _Trial(verdict, word, words, tags, measure, score, proposal.fit, sample.sound)


def _asked_tag_column(sample: _Sample, options: ReadOptions, file: str) -> int | None:
    """The number of the tag column, if the user, the model or the file names one."""
    reading = sample.reading
    if options.tag_column == str(reading.word_number) and not reading.word_is_named:
        return reading.word_number
    if options.tag_column is not None:
        name = find_column(options.tag_column, reading.columns, file)
        if name == options.tag_column == "tag" and reading.default is None:
            return None  # the name of a lone column, whichever of the two that turns out to be
        return reading.columns[name]
    return reading.columns.get(reading.default or "")


def _word_columns(sample: _Sample, tag: int | None) -> list[int]:
    """The columns that could hold the words, the usual one first."""
    usual = sample.reading.word_number
    if sample.reading.word_is_named:
        return [usual]
    others = [number for number, column in sample.columns.items() if len(column.types) > 1 or number == usual]
    others = [number for number in others if number != tag and not sample.columns[number].is_numbering]
    wordy = [number for number in others if not sample.columns[number].is_numeric]
    if len(wordy) + (tag is not None) > 1:  # numbers are the words only if nothing else could be
        others = wordy
    return others or [next((number for number in sample.columns if number != tag), usual)]


def _word_weight(sample: _Sample, word: int) -> float:
    """Of two columns, the one less like tags, with fewer gaps and not the other's lemmas, holds the words."""
    words = sample.columns[word]
    others = [column for number, column in sample.columns.items() if number != word]
    evidence = max((lemma_evidence(words, other) for other in others), default=0)
    filled = (len(words.filled) + 3) / (len(words.values) + 3)
    return (1 - 0.6 * words.tag_likeness) * filled * 0.5 ** min(max(evidence, 0), 2)


def _tag_columns(sample: _Sample, word: int, asked: int | None) -> dict[int | None, float]:
    """The columns that could hold these words' tags, with their plausibility. None stands for no tags."""
    words = sample.columns[word]
    untagged = words.word_likeness
    if sample.reading.word_is_named and not words.is_running_text:
        untagged = max(untagged, UNSURE)  # whoever named the column knows best
    if asked is not None:
        return {asked: untagged}
    others = {
        number: column
        for number, column in sample.columns.items()
        if number != word and not column.is_numbering
    }
    if not others and (len(words.types) > 1 or len(sample.columns) == 1):
        return {None: untagged}
    numbering = {number: column for number, column in sample.columns.items() if number != word}
    filled = {number: column for number, column in others.items() if column.filled}
    labels = {number: column for number, column in filled.items() if not column.is_numeric}
    measures = {}
    for number, column in (labels or filled or others or numbering).items():
        measures[number] = plausibility(words, column)
        if len(labels) > 1:
            measures[number] *= _layer_weight(column)
    # Several layers of tags are usual, and the last is meant: CoNLL files have their task's tags there.
    best = max(measures.values())
    last = max(number for number, measure in measures.items() if measure >= 0.85 * best)
    chosen: dict[int | None, float] = {last: best}
    for number, measure in measures.items():
        if number > last and measure >= 0.6 * best:
            chosen[number] = best * _CLOSE
        elif number < last and measure >= 0.85 * best and _has_heads_near(sample, number, last):
            chosen[number] = best  # the last may be a dependency relation
    return chosen


def _has_heads_near(sample: _Sample, first: int, last: int) -> bool:
    """Whether whole numbers stand between two columns, or NEGRA's numbers of phrases just after them."""
    near = [column for number, column in sample.columns.items() if first < number < last]
    after = sample.columns.get(last + 1)
    if after is not None and "500" in after.types and not after.is_numbering:
        near.append(after)
    return any(column.types and all(map(str.isdecimal, column.types)) for column in near)


def _layer_weight(column: Values) -> float:
    """Features such as Case=Nom, columns with gaps and columns of plain words are seldom the tags that are meant."""
    if not any(map(str.isalnum, "".join(column.types))):
        return 0.3
    plain = sum("=" not in value[1:] and not _PARSE_BIT.fullmatch(value) for value in column.filled)
    spelling = 0.8 + 0.2 * min(2 * tag_shape(column.filled), 1)  # remarks repeat too
    return spelling * (plain + len(column.filled)) / (2 * len(column.values))


def _decide(trials: list[_Trial], document: Document, options: ReadOptions) -> Verdict:
    best = trials[0]
    if not best.words.values:
        return best.verdict  # reading it names the first malformed line
    plain_text = Verdict(text.FORMAT, replace(options, format=text.FORMAT.name))
    is_plausible = best.plausibility >= PLAUSIBLE
    if options.no_tags:
        is_plausible = is_plausible or best.words.word_likeness >= UNSURE
    rivals = _distinct([trial for trial in trials if trial.score >= _CLOSE * best.score - 1e-9], options)
    if best.fit <= UNSURE:
        if options.no_tags or not is_plausible:
            text.refuse_if_structured(document, options)
            return plain_text
        cause = "this could be plain text, or have another form"
    elif not is_plausible:
        cause = "no reading of it looks like words with their tags"
        rivals = _distinct(trials, options)
    elif best.sound < 0.8 <= max(trial.sound for trial in trials):
        cause = "its likeliest reading leaves many tokens malformed"
        rivals = _distinct(trials, options)
    elif len(rivals) > 1:
        cause = "it can be read in more than one way"
    else:
        return best.verdict
    choices = [_choice(trial, options) for trial in rivals[:_MOST_CHOICES]]
    if not is_plausible and best.tags is not None:
        choices.append(_choice(replace(best, tags=None), options))
    if options.format is None and (best.fit <= UNSURE or not is_plausible):
        choices.append(choice_of(text.FORMAT.title, options, plain_text.options))
    raise DoubtfulReading(document.name, cause, choices)


def _distinct(trials: list[_Trial], options: ReadOptions) -> list[_Trial]:
    """Two formats may well give the same words and tags."""
    by_result: dict[Hashable, _Trial] = {}
    for trial in trials:
        tags: tuple[str, ...] = ()
        if trial.tags is not None and not options.no_tags:
            tags = tuple(trial.tags.values[:50])
        by_result.setdefault((tuple(trial.words.values[:50]), tags), trial)
    return list(by_result.values())


def _choice(trial: _Trial, asked: ReadOptions) -> Choice:
    verdict = trial.verdict
    options = verdict.options
    title = f"words {quoted(' '.join(trial.words.values[:4]))}"
    if trial.tags is None:
        title += " with no tags"
    else:
        title += f" with tags {quoted(' '.join(trial.tags.values[:4]))}"
    if not verdict.format.fixed_columns:
        options = replace(options, word_column=str(trial.word_number))
        if trial.tags is None:
            options = replace(options, no_tags=True)
        else:
            options = replace(options, tag_column=str(verdict.tag_number))
    return choice_of(title, asked, options)
