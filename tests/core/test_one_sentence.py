"""`tag` takes a shorter way than `tag_all`, to the same tags."""

import copy
import math
import pickle
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from hmmstudio import NoPathError, StudioError, load_model, train
from hmmstudio.core import compiled
from hmmstudio.core.arrays import SparseRows
from hmmstudio.core.corpus.io.reading import read_text
from hmmstudio.core.lattice.sentence import bare
from hmmstudio.core.models.trigram import candidates

RECIPES = [
    ("baseline", {}),
    ("bigram-hmm", {}),
    ("bigram-hmm", {"smoothing": "add-k", "guess_unknown": False}),
    ("trigram-hmm", {}),
    ("trigram-hmm", {"spelling": "suffixes", "pruning": False}),
    ("trigram-hmm", {"spelling": "brants", "previous_tag": False, "previous_word": False}),
    ("maxent", {"passes": 1}),
    ("memm", {"passes": 1}),
    ("crf", {"passes": 1}),
    ("crf", {"passes": 1, "candidates": 3}),
]


@pytest.fixture(scope="module")
def first_half(sample):
    return sample.take(np.arange(len(sample) // 2))


@pytest.fixture(scope="module")
def sentences(sample):
    return [*sample.sentences()[-40:], ["Zyx-9"], ["", " "]]


@pytest.fixture(scope="module")
def crf(first_half):
    return train(first_half, "crf", passes=1, segmenter=False)


@pytest.mark.parametrize(("kind", "options"), RECIPES)
def test_each_sentence_gets_the_tags_that_it_gets_among_others(first_half, sentences, kind, options):
    model = train(first_half, kind, segmenter=False, **options)
    expected = model.tag_all(sentences)
    assert [model.tag(words) for words in sentences] == expected
    assert pickle.loads(pickle.dumps(model)).tag(sentences[0]) == expected[0]  # as multiprocessing does


def test_so_it_does_where_the_hmm_prunes(crf, sentences):
    model = replace(crf, hmm_prunes=True)
    assert [model.tag(words) for words in sentences] == model.tag_all(sentences)


def test_so_it_does_from_many_threads_and_uncompiled(crf, sentences, monkeypatch):
    expected = crf.tag_all(sentences)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(copy.deepcopy(crf).tag, sentences * 5)) == expected * 5
    monkeypatch.setattr(compiled, "_moves_left", math.inf)
    monkeypatch.setattr(compiled.Kernel, "compiled", property(lambda _: pytest.fail("it was compiled")))
    for model in (copy.deepcopy(crf), copy.deepcopy(crf.hmm)):
        assert [model.tag(words) for words in sentences[-4:]] == model.tag_all(sentences[-4:])


def test_odd_sentences_are_treated_as_in_a_corpus():
    model = train(read_text("café/N 1/D x/X x/X x/X\n"), "baseline")
    assert model.tag([unicodedata.normalize("NFD", "café")]) == ["N"]
    assert model.tag(["café", 1]) == ["N", "D"]
    assert model.tag([]) == []
    with pytest.raises(StudioError, match="list of words"):
        model.tag("café")
    with pytest.raises(NoPathError, match="zebra"):
        load_model("example:race").tag(["zebra"])


def test_a_word_keeps_its_seen_tags_and_its_best_guesses():
    rng = np.random.default_rng(0)
    counts = rng.integers(1, 3, (30, 60)) * (rng.random((30, 60)) < 0.05)
    open_tags = np.arange(5, 55, dtype=np.int32)
    guesses = (rng.integers(1, 30, (30, 50)) / 30) ** rng.integers(1, 20, (30, 1))  # with ties
    weights = np.full(31, 0.5)
    seen = SparseRows.from_dense(counts, counts > 0)
    lexicon = candidates.Lexicon(bare(seen), weights, seen.column_sums(), True)
    rows = candidates.with_guesses.uncompiled(lexicon, np.arange(30), candidates.Guesses(guesses, open_tags))
    shares = np.zeros(counts.shape)
    shares[:, open_tags] = guesses / 2
    likely = shares > candidates.PRUNE_BELOW * np.maximum(shares, counts).max(axis=1, keepdims=True)
    among_best = shares >= np.sort(shares)[:, [-candidates.MOST_CANDIDATES]]
    expected = np.where((likely & among_best) | (counts > 0), counts + shares, 0)
    np.testing.assert_array_equal(SparseRows(*rows, 60).dense(), expected)
