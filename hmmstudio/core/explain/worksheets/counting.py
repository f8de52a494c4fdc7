"""Estimating A and B by counting: from a few tagged sentences, or from a model's counts."""

from dataclasses import dataclass, replace

import numpy as np

from hmmstudio.core.arrays import Floats
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.document import Block, Grid, Grids, Listing, Paragraph, Text, joined, name, text
from hmmstudio.core.errors import StudioError
from hmmstudio.core.explain.worksheets import writing
from hmmstudio.core.explain.worksheets.posing import END, START
from hmmstudio.core.explain.worksheets.problem import Given
from hmmstudio.core.explain.worksheets.writing import heading, number
from hmmstudio.core.models.hmm.training import BigramOptions, train_bigram
from hmmstudio.core.models.sampling import TaggedSentence
from hmmstudio.core.models.tagger import Tagger

_BOX = 20, 8


@dataclass(frozen=True, eq=False)
class Counting:
    """The counts behind A and B. Each table's last column is the total of the whole row."""

    tables: list[Given]
    sentences: list[TaggedSentence]  # with none, the sheet gives the counts
    has_end: bool

    @classmethod
    def of_sentences(cls, sentences: list[TaggedSentence], has_end: bool) -> "Counting":
        """Counted as the studio's own training counts them."""
        words = [[word for word, _ in sentence] for sentence in sentences]
        tags = [[tag for _, tag in sentence] for sentence in sentences]
        options = BigramOptions(smoothing="none", end_state=has_end)
        model = train_bigram(Corpus.from_sentences(words, tags), options)
        return replace(cls.of_model(model, list(model.vocabulary.words)), sentences=sentences)

    @classmethod
    def of_model(cls, model: Tagger, words: list[str], top_tags: int | None = None) -> "Counting":
        """The counts of these words, and of the tags that they most often have. See `require_counts`."""
        if unseen := model.vocabulary.unseen(tuple(words)):
            raise StudioError(f"The model has no counts for {unseen[0]!r}. Choose words from its corpus.")
        words = list(dict.fromkeys(words))
        transitions = model.tables()["transition-counts"]().dense()
        emissions = model.tables()["emission-counts"]()
        b = emissions.block(model.vocabulary.ids_of(words)).T
        shares = (b / b.sum(axis=0)).max(axis=1)
        tags = np.sort(np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)][:top_tags])
        states = [name(model.tags[tag]) for tag in tags]
        columns = tags.tolist()
        targets = states
        if model.has_end:
            columns.append(len(model.tags))
            targets = [*states, END]
        a = transitions[[0, *(tags + 1)]]
        a = np.column_stack((a[:, columns], a.sum(axis=1)))
        b = np.column_stack((b, emissions.values.column_sums()))[tags]
        total = text("total")
        tables = [
            Given("A", text("P(next tag | tag)"), "from \\ to", [START, *states], [*targets, total], a),
            Given("B", text("P(word | tag)"), "tag \\ word", states, [*map(name, words), total], b),
        ]
        return cls(tables, [], model.has_end)


def require_counts(model: Tagger) -> None:
    """Raises StudioError unless it is a bigram HMM that was counted from tagged text."""
    tables = model.tables()
    if model.is_learnable and {"transition-counts", "emission-counts"} <= set(tables):
        counts = tables["transition-counts"]().dense()
        if np.array_equal(counts, counts.round()):
            return
    raise StudioError(
        "Counting needs a tagged corpus, or a bigram HMM that was counted from one, such as example:ram-books."
    )


def sheet(counting: Counting) -> list[Block]:
    """The corpus or its counts, and blank tables."""
    task = "Estimate A and B by relative frequency, with no smoothing. "
    tables = counting.tables
    if counting.sentences:
        task += "Write each cell as a fraction, its count over its row's total, and leave the zeros empty. "
        task += "Every sentence begins in the state start"
        if counting.has_end:
            task += " and finishes in the state end."
        else:
            task += ". There is no end state, so nothing follows its last tag."
    else:
        task += f"Write each cell to {writing.DIGITS} significant digits, and leave the zeros empty."
        tables = [table._replace(columns=table.columns[:-1], values=table.values[:, :-1]) for table in tables]
    blanks = [writing.blank(table, _BOX) for table in tables]
    return [*_givens(counting), heading("Your task"), Paragraph(text(task)), Grids(blanks)]


def key(counting: Counting) -> list[Block]:
    """The tables as fractions, and each cell worked out."""
    header = [text("Entry"), text("Count / total"), text("Fraction"), text("Value")]
    groups = [
        _worked_row(table, label, counts)
        for table in counting.tables
        for label, counts in zip(table.rows, table.values, strict=True)
        if counts[:-1].any()
    ]
    return [
        *_givens(counting),
        heading("The estimates"),
        Grids([_fractions(table) for table in counting.tables]),
        heading("Each cell worked out"),
        Listing(header, groups),
        Paragraph(text("Cells that are 0 are left out."), "note"),
    ]


def _givens(counting: Counting) -> list[Block]:
    if counting.sentences:
        lines = [
            Paragraph(text(f"({n})  ", joined("  ", (_token(*token) for token in sentence))), "formula")
            for n, sentence in enumerate(counting.sentences, 1)
        ]
        return [heading("The corpus"), *lines]
    captions = "Counts of a tag and the next", "Counts of a tag with a word"
    grids = [
        replace(writing.filled(table, _count), caption=text(caption))
        for table, caption in zip(counting.tables, captions, strict=True)
    ]
    note = text("A total covers the whole corpus, with any tags and words that are not shown.")
    return [heading("The counts"), Grids(grids), Paragraph(note, "note")]


def _token(word: str, tag: str) -> Text:
    return text(name(word), "/", name(tag))


def _count(count: float) -> Text:
    return text(f"{count:.0f}")


def _fraction(count: float, total: float) -> Text:
    if not count:
        return text("0")
    return text(f"{count:.0f}/{total:.0f}")


def _fractions(table: Given) -> Grid:
    rows = [
        [label, *(_fraction(count, total) for count in counts), _count(total)]
        for label, (*counts, total) in zip(table.rows, table.values, strict=True)
    ]
    return replace(writing.filled(table), rows=rows)


def _worked_row(table: Given, label: Text, row: Floats) -> list[list[Text]]:
    *counts, total = row
    return [
        [
            text(table.symbol, ": P(", column, " | ", label, ")"),
            text("C(", label, ", ", column, ") / C(", label, ")"),
            _fraction(count, total),
            number(count / total),
        ]
        for column, count in zip(table.columns, counts, strict=False)
        if count
    ]
