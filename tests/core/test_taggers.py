"""The trigram HMM and the discriminative models."""

import math
import statistics
from collections import Counter
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest

from hmmstudio import Corpus, StudioError, evaluate, load_model, read_corpus, save_model, split, train
from hmmstudio.core.corpus.column import Column
from hmmstudio.core.corpus.io.reading import read_text
from hmmstudio.core.corpus.labels import Labels
from hmmstudio.core.evaluation.scoring import Evaluation
from hmmstudio.core.evaluation.spans import are_span_tags
from hmmstudio.core.explain import analysis
from hmmstudio.core.explain.cells import explain_path
from hmmstudio.core.gradient import objectives
from hmmstudio.core.models.registry import KINDS
from tests import oracles

TINY = read_text("a/X b/Y c/Z\nb/X a/Y\nc/Z c/Z a/X b/X\na/Y\nb/Y c/X a/Z a/Z\n")


def numeric_gradient(loss, values):
    gradient = np.zeros_like(values)
    for at in np.ndindex(values.shape):
        step = np.zeros_like(values)
        step[at] = 1e-6
        gradient[at] = (loss(values + step) - loss(values - step)) / 2e-6
    return gradient


@pytest.mark.parametrize("untagged", [[], [0, 4, 6, 7, 13], [1, 2, 3, 5, 6, 7, 10, 11]])
def test_gradients_match_those_of_enumeration(untagged):
    rng = np.random.default_rng(0)
    labels = Labels.of(TINY.with_token_tags(untagged, ["_"] * len(untagged)))
    batch = objectives.Batch.of(labels, TINY.offsets, np.argsort(-np.diff(TINY.offsets)))
    scores = rng.normal(size=(TINY.tokens, 3))
    moves = rng.normal(size=(4, 4))
    loss, by_score, by_move = objectives.chain_loss(scores[batch.positions], moves, batch)
    assert loss == pytest.approx(enumerated_loss(labels, scores, moves))
    expected = numeric_gradient(lambda each: enumerated_loss(labels, each, moves), scores)
    np.testing.assert_allclose(by_score, expected[batch.positions], atol=1e-6)
    expected = numeric_gradient(lambda each: enumerated_loss(labels, scores, each), moves)
    np.testing.assert_allclose(by_move, expected, atol=1e-6)
    in_log_space = objectives._in_log_space(scores, moves, batch)
    for slow, fast in zip(in_log_space, objectives._expected(scores, moves, batch), strict=True):
        np.testing.assert_allclose(slow, fast)


def enumerated_loss(labels, scores, moves):
    """-log of the share of the paths that agree with the given tags."""
    loss = 0.0
    for start, stop in pairwise(labels.text.offsets):
        paths = np.array(list(product(range(3), repeat=stop - start)))
        padded = np.pad(paths, ((0, 0), (1, 1)), constant_values=3)
        totals = moves[padded[:, :-1], padded[:, 1:]].sum(1) + scores[np.arange(start, stop), paths].sum(1)
        given = labels.ids[start:stop]
        agrees = ((paths == given) | (given < 0)).all(axis=1)
        loss += oracles.log_sum(totals) - oracles.log_sum(totals[agrees])
    return loss


def test_the_gradient_of_single_tokens_matches_finite_differences():
    tags = TINY.tags.ids
    scores = np.random.default_rng(0).normal(size=(TINY.tokens, 3))
    expected = numeric_gradient(lambda each: objectives.token_loss(each, tags)[0], scores)
    np.testing.assert_allclose(objectives.token_loss(scores, tags)[1], expected, atol=1e-6)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("words", [["a"], ["c", "new", "b"], ["Zz", "a", "a", "odd"]])
def test_unpruned_inference_matches_enumeration(kind, words):
    decoding = train(TINY, kind).unpruned().decode(words)
    scores = {tags: score for tags, score, _ in oracles.lattice_paths(decoding.lattice)}
    assert decoding.trellis.total == pytest.approx(oracles.log_sum(scores.values()))
    best = analysis.best_paths(decoding, 6)
    assert [path.score for path in best] == pytest.approx(sorted(scores.values(), reverse=True)[:6])
    assert [scores[tuple(path.ids)] for path in best] == pytest.approx([path.score for path in best])
    if kind in ("baseline", "maxent", "memm"):
        assert decoding.trellis.total == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_a_batch_gives_what_single_sentences_give(sample, kind):
    parts = split(sample)
    model, sentences = train(parts.train, kind), [[], *parts.held_out.sentences()[:25], []]
    assert model.tag_all(sentences) == [model.tag(words) for words in sentences]


@pytest.mark.parametrize("kind", KINDS)
def test_cancelling_shared_factors_keeps_the_ratio_of_two_paths(kind):
    decoding = train(TINY, kind).unpruned().decode(["c", "a", "new", "b"])
    best, *others = analysis.best_paths(decoding, 8)
    for other in others:
        comparison = analysis.compare_paths(decoding, best.ids, other.ids, ("best", "other"))
        assert comparison.result.value == pytest.approx(best.score - other.score, abs=1e-6)


@pytest.mark.parametrize("options", [{}, {"preset": "tnt"}])
def test_trigram_rows_sum_to_one(sample, options):
    np.testing.assert_allclose(train(sample, "trigram-hmm", **options).probabilities.sum(axis=1), 1)


def brants_guess(corpus, word):
    """P(tag | suffix), token by token from the paper's definition."""
    tokens = list(
        zip(corpus.words.values(0, corpus.tokens), corpus.tags.values(0, corpus.tokens), strict=True)
    )
    frequency = Counter(each for each, _ in tokens)
    guess = {tag: count / len(tokens) for tag, count in Counter(tag for _, tag in tokens).items()}
    theta = statistics.stdev(guess.values())
    alike = [(w, tag) for w, tag in tokens if frequency[w] <= 10 and w[0].isupper() == word[0].isupper()]
    for length in range(1, min(len(word), 10) + 1):
        seen = Counter(tag for each, tag in alike if each.endswith(word[-length:]))
        if seen:
            guess = {tag: (seen[tag] / seen.total() + theta * guess[tag]) / (1 + theta) for tag in guess}
    return guess


def at_the_limits():
    """Words seen 10 and 11 times, and words that agree in their last 9, 10 and 11 letters."""
    return read_text(
        "tens/X\n" * 10 + "elevens/Y\n" * 11 + "kabcdefghij/X zabcdefghij/Y zzbcdefghij/Z Tens/Z tenS/Y\n"
    )


@pytest.mark.parametrize(
    "word", ["glorping", "Glorping", "RACES", "ovens", "Ovens", "kkabcdefghij", "😀", "q"]
)
def test_the_tnt_preset_scores_an_unknown_word_as_brants_does(sample, word, tmp_path):
    for corpus in (sample, at_the_limits()):
        save_model(train(corpus, "trigram-hmm", preset="tnt", pruning=False), tmp_path / "tnt.model")
        model = load_model(tmp_path / "tnt.model")
        guess = brants_guess(corpus, word)
        expected = [guess[tag] / count for tag, count in zip(model.tags, corpus.tags.counts, strict=True)]
        np.testing.assert_allclose(np.exp(model.decode([word]).lattice.nodes.dense()[0]), expected)


def test_the_tnt_preset_explains_its_guess_suffix_by_suffix():
    corpus = at_the_limits()
    model = train(corpus, "trigram-hmm", preset="tnt")
    _, emission, _ = explain_path(model.decode(["ovens"]), np.array([model.tag_index["X"]])).workings[0].terms
    guess = emission.link().workings[0].terms[1].link()
    counts = [(term.label, term.value) for working in guess.workings[1::2] for term in working.terms]
    assert counts[-2:] == [("C(X, -ens)", 10), ("C(-ens)", 10)]
    assert guess.workings[-1].result.value == pytest.approx(brants_guess(corpus, "ovens")["X"])
    for working in guess.workings:
        assert oracles.recomputed(working) == pytest.approx(working.result.value)


def test_the_tnt_preset_agrees_with_nltk(sample):
    parts = split(sample)
    peer = pytest.importorskip("nltk.tag.tnt").TnT()
    sentences = zip(parts.train.sentences(), parts.train.taggings(), strict=True)
    peer.train([list(zip(words, tags, strict=True)) for words, tags in sentences])
    model = train(parts.train, "trigram-hmm", preset="tnt", pruning=False)
    unknown = [word for word in parts.held_out.words.labels if word not in model.vocabulary.index]
    assert len(unknown) > 20
    ours = model.emission_rows(unknown)[0].dense() * parts.train.tokens
    theirs = [[peer._unknown_tag_scores(word)[tag] for tag in model.tags] for word in unknown]
    np.testing.assert_allclose(ours, theirs)


def test_emissions_given_the_previous_tag_sum_to_one():
    model = train(TINY, "trigram-hmm", smooth_rare=False, previous_word=False, pruning=False)
    for previous, tag in product(range(3), repeat=2):
        steps = [
            model.decode(["a", word]).trellis.path_factors(np.array([previous, tag]))[1] for word in "abc"
        ]
        assert sum(math.exp(node + edge) for _, node, edge in steps) == pytest.approx(1)


def test_700_tags_and_a_run_of_unknown_words():
    rng = np.random.default_rng(0)
    tags = rng.integers(0, 700, (1500, 8))
    corpus = Corpus.from_sentences(
        [[f"w{rng.integers(10**6)}e{tag}" for tag in row] for row in tags],
        [[f"T{tag}" for tag in row] for row in tags],
    )
    model = train(corpus, "trigram-hmm")
    decoding = model.decode([f"new{n}" for n in range(40)])
    assert (
        len(model.tags) == 700
        and len(decoding.tags) == 40
        and np.diff(decoding.lattice.nodes.starts).max() <= 30
    )


def test_a_pruned_tag_can_still_be_pinned(sample):
    model = train(sample, "trigram-hmm")
    pruned = set(model.tags) - {model.tags[tag] for tag in model.decode(["glorping"]).trellis.candidates(0)}
    tag = next(model.tags[tag] for tag in model.speller.open_tags if model.tags[tag] in pruned)
    assert model.decode(["glorping"], {0: tag}).tags == [tag]


def test_training_is_seeded(sample):
    one, same, other = (train(sample, "crf", seed=seed, passes=2).transition for seed in (1, 1, 2))
    assert np.array_equal(one, same) and not np.array_equal(one, other)


def test_label_bias():
    corpus = read_corpus("example:label-bias")
    memm, crf = (
        train(corpus, kind, features=["word"], passes=200).tag(["time", "races"]) for kind in ("memm", "crf")
    )
    assert (memm, crf) == (["N", "V"], ["V", "N"])


def test_a_chunker_uses_given_pos_or_supplies_its_own():
    parts = split(read_corpus("example:sample", tag_column="chunk"))
    chunker = train(parts.train, "crf", feature_columns=["XPOS"])
    assert chunker.tag(["The", "old", "man", "will", "race", "."]) == [
        "B-NP",
        "I-NP",
        "I-NP",
        "B-VP",
        "I-VP",
        "O",
    ]
    bare = Corpus.from_sentences(parts.held_out.sentences(), parts.held_out.taggings())
    assert evaluate(chunker, parts.held_out).span_f1 > evaluate(chunker, bare).span_f1 > 0.8
    with pytest.raises(StudioError, match="cannot also be an input"):
        train(parts.train, "crf", feature_columns=[4])


@pytest.mark.parametrize(
    "tags, expected",
    [
        ("B-NP I-NP O", True),
        ("B_NP I_NP", True),
        ("I-PER O", True),
        ("S-X B-X E-X", True),
        ("B I O", True),
        ("NN VB O", False),
        ("nn-tl in-tl", False),
        ("O", False),
        ("B-NP NN", False),
        ("S O", False),
    ],
)
def test_pos_tags_are_never_taken_for_spans(tags, expected):
    assert are_span_tags(tags.split()) == expected


@pytest.mark.parametrize("marks", ["BI", "I", "BIES"])
def test_span_scores_match_seqeval(marks):
    metrics, rng = pytest.importorskip("seqeval.metrics"), np.random.default_rng(0)
    labels = ["O", *(f"{mark}-{kind}" for mark in marks for kind in "AB")]
    gold = [rng.choice(labels, rng.integers(1, 9)).tolist() for _ in range(200)]
    guessed = [[tag if rng.random() < 0.8 else str(rng.choice(labels)) for tag in tags] for tags in gold]
    scores = Evaluation.of(
        Corpus.from_sentences(gold, gold), Column.of(tag for tags in guessed for tag in tags)
    ).span_scores
    assert scores[:3] == pytest.approx(
        [score(gold, guessed) for score in (metrics.precision_score, metrics.recall_score, metrics.f1_score)]
    )


@pytest.mark.parametrize("kind, train_on, column, least", [
    ("trigram-hmm", "en_ewt-ud-train", "upos", 94.7), ("trigram-hmm", "en_ewt-ud-train", "xpos", 94.4), ("trigram-hmm", "de_gsd-ud-dev", "upos", 92.0),
    ("maxent", "en_ewt-ud-train", "upos", 94.3), ("memm", "en_ewt-ud-train", "upos", 94.9),
    ("crf", "en_ewt-ud-train", "upos", 95.5), ("crf", "de_gsd-ud-dev", "upos", 92.5),
])  # fmt: skip
def test_accuracy(public, kind, train_on, column, least):
    model = train(public(f"{train_on}.conllu", column), kind, segmenter=False)
    assert (
        100 * evaluate(model, public(f"{train_on.rpartition('-')[0]}-test.conllu", column)).accuracy >= least
    )


def test_the_saved_table_of_known_words_gives_the_features_that_their_spelling_does(tmp_path):
    corpus = read_corpus("example:sample")
    save_model(train(corpus.take(range(100)), "maxent"), tmp_path / "m.model")
    index = load_model(tmp_path / "m.model").index
    assert index.of_words
    assert np.array_equal(index.features(corpus), replace(index, of_words={}).features(corpus))
