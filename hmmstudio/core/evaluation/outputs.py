"""Scores what another tagger wrote, and works out which column of its file holds the predictions."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.io.base import ReadOptions, find_column
from hmmstudio.core.corpus.io.reading import load
from hmmstudio.core.corpus.io.screening import choose_tags, is_blank
from hmmstudio.core.corpus.surface import surface
from hmmstudio.core.corpus.tagmap import TagMap, mapped
from hmmstudio.core.errors import FileError, StudioError
from hmmstudio.core.evaluation.alignment import Alignment, Spelling
from hmmstudio.core.evaluation.from_text import TextEvaluation
from hmmstudio.core.evaluation.scoring import Evaluation
from hmmstudio.core.notation import quoted
from hmmstudio.core.prefixes import shared_length
from hmmstudio.core.segmenting.recorded import running_text

_PREDICTED_NAME = re.compile(r"(pred(icted|ictions?)?|guess(ed)?|system)([ _-]?(tags?|labels?|pos))?", re.I)
_GOLD_NAME = re.compile(r"(gold|true|truth|correct|reference)([ _-]?(tags?|labels?|pos))?", re.I)


class WhichColumn(StudioError):
    """More than one column could hold the predictions. `choices` are their names."""

    def __init__(self, file: str, choices: Sequence[str]) -> None:
        self.choices = list(choices)
        super().__init__(f"{file}: it is not clear which column holds the predictions: {', '.join(choices)}")


def score(predicted: Corpus, gold: Corpus) -> Evaluation:
    """The text must be the same. If it is cut into other words, the result is a `TextEvaluation`."""
    _check_whole(predicted)
    if _have_same_words(predicted, gold):
        return Evaluation.of(gold, predicted.tags)
    return TextEvaluation.aligned(gold, _aligned(predicted, gold), predicted.tags)


def score_file(
    paths: Sequence[str],
    gold: Corpus | None,
    column: str | None = None,
    options: ReadOptions | None = None,
    edits: TagMap = (),
) -> Evaluation:
    """`column` holds the predictions. If it is not given and cannot be told, this raises `WhichColumn`.

    The gold's tag edits are applied to the predictions. With no gold, the file holds that too, as for
    conlleval: its last two columns are the gold and the predictions, and `edits` are applied to both.
    """
    options = options or ReadOptions()
    if gold is None:
        return _score_table(load(paths, options).everything, options.tag_column, column, edits)
    loaded = load(paths, replace(options, tag_column=column, preferred_column=gold.tag_column))
    table = loaded.everything
    _check_whole(table)
    chosen = loaded.tag_column
    if column is None and len(_filled_columns(table)) > 1:
        chosen = _predicted_column(table, gold)
    result = score(_with_predictions(table, chosen).edited(*gold.tag_map), gold)
    if column is None and result.accuracy == 1 and _have_same_words(table, gold):
        doubt = f"The column {chosen} is the same as the gold throughout. Check that it is a tagger's output."
        return replace(result, warnings=(*result.warnings, doubt))
    return result


def _score_table(table: Corpus, gold_column: str | None, column: str | None, edits: TagMap) -> Evaluation:
    file, names = table.report.sources[0].name, _filled_columns(table)
    if len(names) < 2 or (table.report.format == "conllu" and not (gold_column and column)):
        raise FileError(file, "it has no column of gold tags beside the predictions; name a gold corpus too")
    numbers = dict(table.report.column_numbers)
    gold_column = gold_column or _only_named(_GOLD_NAME, names)
    if gold_column is not None:
        gold_column = find_column(gold_column, numbers, file)

    if column is None:
        others = [name for name in names if name != gold_column]
        chosen = _only_named(_PREDICTED_NAME, others) or others[-1]
    else:
        chosen = find_column(column, numbers, file)
    if gold_column is None:
        before = [name for name in names if numbers[name] < numbers[chosen]]
        gold_column = (before or names)[-1]
    if gold_column == chosen:
        raise FileError(file, f"the column {chosen} cannot be both the gold and the predictions")

    gold = choose_tags(table, gold_column).edited(*edits)
    predicted = _with_predictions(table, chosen).edited(*edits)
    _check_whole(gold)
    if column is None and set(gold.tags.labels).isdisjoint(predicted.tags.labels):
        raise WhichColumn(file, names)  # one of the two may hold lemmas, or confidences
    return score(predicted, gold)


def _predicted_column(table: Corpus, gold: Corpus) -> str:
    """Taggers often copy their input's columns, the gold among them, and add their own after those."""
    names = _filled_columns(table)
    tags = {name: _edited(table.columns[name], gold.tag_map) for name in names}
    copies = [name for name in names if tags[name].same_values(gold.tags)]
    named = _only_named(_PREDICTED_NAME, names)
    if named is not None and named not in copies:
        return named

    if table.report.format == "conllu" and gold.tag_column in names:
        candidates = [gold.tag_column]
    else:
        candidates = [name for name in names if _share_a_tag_set(tags[name], gold.tags)]
    differing = [name for name in candidates if name not in copies]
    if differing and differing == candidates[-1:]:
        return differing[0]

    # A faultless tagger looks like a copy of the gold. It is believed if no other column could be its work.
    others = [table.columns[name] for name in names if name not in copies]
    all_copied = all(any(map(other.same_values, gold.columns.values())) for other in others)
    if candidates and not differing and all_copied:
        return candidates[-1]
    raise WhichColumn(table.report.sources[0].name, names)


def _filled_columns(table: Corpus) -> list[str]:
    return [name for name, column in table.columns.items() if not is_blank(column)]


def _only_named(pattern: re.Pattern[str], names: list[str]) -> str | None:
    matching = list(filter(pattern.fullmatch, names))
    if len(matching) == 1:
        return matching[0]
    return None


def _edited(column: Column, edits: TagMap) -> Column:
    return column.relabelled(mapped(column.labels, edits))


def _share_a_tag_set(first: Column, second: Column) -> bool:
    """Whether most tokens of each have a tag that the other uses too."""
    for ours, theirs in ((first, second), (second, first)):
        is_shared = ours.ids_in(theirs.index) >= 0
        if ours.counts[is_shared].sum() <= len(ours.ids) / 2:
            return False
    return True


def _with_predictions(table: Corpus, column: str | None) -> Corpus:
    if column is not None and table.report.format == "conllu":
        # A word that the tagger gave up on is a mistake, not a malformed line.
        tags = table.columns[column]
        table = table.with_tags(tags.relabelled(label or "_" for label in tags.labels), column)
    return choose_tags(table, column)


def _check_whole(corpus: Corpus) -> None:
    for problem in corpus.report.problems[:1]:
        raise FileError(
            problem.file, f"{problem.message}, so the file cannot be lined up with the gold", problem.line
        )


def _have_same_words(predicted: Corpus, gold: Corpus) -> bool:
    return predicted.words.same_values(gold.words)


def _aligned(predicted: Corpus, gold: Corpus) -> Alignment:
    """By the text that the files record. A file that has `in dem` with no `im` is lined up by its words."""
    ours = Spelling(running_text(predicted, surface(predicted, assume_spaces=True)))
    theirs = Spelling(running_text(gold, surface(gold, assume_spaces=True)))
    if ours.characters == theirs.characters:
        return Alignment.of(theirs, ours)
    our_words = Spelling(running_text(predicted))
    their_words = Spelling(running_text(gold))
    if our_words.characters == their_words.characters:
        return Alignment.of(their_words, our_words)
    if _shared_length(our_words, their_words) > _shared_length(ours, theirs):
        raise _other_text(predicted, our_words, gold, their_words)
    raise _other_text(predicted, ours, gold, theirs)


def _shared_length(first: Spelling, second: Spelling) -> int:
    return shared_length(first.characters, second.characters)


def _other_text(predicted: Corpus, ours: Spelling, gold: Corpus, theirs: Spelling) -> FileError:
    parting = _shared_length(ours, theirs)
    token, file, line = _token_at(predicted, ours, parting)
    gold_token, gold_file, gold_line = _token_at(gold, theirs, parting)
    return FileError(
        file, f"it has {token} where the gold has {gold_token} ({gold_file}, line {gold_line})", line
    )


def _token_at(corpus: Corpus, spelling: Spelling, character: int) -> tuple[str, str, int]:
    """The token for people, with its file and line."""
    if character == len(spelling.characters):
        return "no more tokens", *corpus.place(corpus.tokens - 1)
    cut = spelling.cut
    token = int(np.searchsorted(spelling.token_edges, character, side="right")) - 1
    return quoted(cut.text[cut.starts[token] : cut.stops[token]]), *corpus.place(int(cut.word_offsets[token]))
