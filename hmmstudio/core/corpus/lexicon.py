"""Each word's possible tags."""

import numpy as np

from hmmstudio.core.arrays import Floats, sums_by
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.notation import plural
from hmmstudio.core.table import Cell, Sheet


def tag_entropies(corpus: Corpus) -> Floats:
    """Per word, in bits: 0 for a word with one tag, 1 for an even split between two."""
    lexicon = corpus.lexicon
    shares = lexicon.values / lexicon.row_sums()[lexicon.rows]
    return sums_by(lexicon.rows, shares * np.log2(1 / shares), len(lexicon))


def lexicon_sheet(corpus: Corpus) -> Sheet:
    """The most ambiguous words first: those whose count × entropy leaves a tagger the most to decide."""
    words = corpus.words.labels
    counts = corpus.words.counts
    if not corpus.labelled_tokens:
        return Sheet(
            "Words",
            ("word", "count"),
            [[words[n], int(counts[n])] for n in np.argsort(-counts, kind="stable").tolist()],
        )
    lexicon = corpus.lexicon
    entropies = tag_entropies(corpus)
    tags = corpus.tags.labels
    order = np.lexsort((-lexicon.values, lexicon.rows))
    entries = [
        f"{tags[tag]} {count:,.0f}"
        for tag, count in zip(lexicon.columns[order].tolist(), lexicon.values[order].tolist(), strict=True)
    ]
    starts = lexicon.starts.tolist()
    totals = counts.tolist()
    bits = entropies.round(3).tolist()
    rows: list[tuple[Cell, ...]] = [
        (
            words[n],
            totals[n],
            starts[n + 1] - starts[n],
            bits[n],
            "  ·  ".join(entries[starts[n] : starts[n + 1]]),
        )
        for n in np.lexsort((-counts, -counts * entropies)).tolist()
    ]
    title = "Lexicon, the most ambiguous words first"
    if untagged := corpus.tokens - corpus.labelled_tokens:
        title += f" ({plural(untagged, 'token')} not tagged yet)"
    return Sheet(
        title,
        ("word", "count", "tags", "entropy (bits)", "its tags"),
        rows,
    )
