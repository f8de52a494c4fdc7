"""Training on text in which only some words have tags, and with the help of raw text."""

from dataclasses import replace

import numpy as np
import pytest

from hmmstudio import Corpus, StudioError, evaluate, load_model, save_model, split, train
from hmmstudio.core.corpus.labels import Labels
from hmmstudio.core.explain.analysis import explain_cell_and_choice
from hmmstudio.core.explain.cells import explain_path
from hmmstudio.core.gradient.batches import training_batches
from hmmstudio.core.gradient.objectives import chain_loss
from tests.core.test_explanations import check
from tests.core.test_taggers import numeric_gradient

KINDS = ["trigram-hmm", "maxent", "memm", "crf"]


def keeping(corpus, positions):
    """The corpus with tags at these positions only."""
    hidden = np.setdiff1d(np.arange(corpus.tokens), positions)
    return corpus.with_token_tags(hidden, ["_"] * len(hidden))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("positions", [[0], [2], [2, 30]])
def test_a_label_or_two_is_enough_to_train(sample, kind, positions, tmp_path):
    text = sample.take(range(20))
    save_model(train(keeping(text, positions), kind), tmp_path / "few.model")
    model = load_model(tmp_path / "few.model")
    given = {text.tags.values()[position] for position in positions}
    assert set(model.tags) == given
    assert {tag for tags in model.tag_all(text) for tag in tags} <= given
    for make_table in model.tables().values():
        make_table()


@pytest.mark.parametrize("kind", KINDS)
def test_every_third_tag_teaches_a_tagger(sample, kind):
    parts = split(sample)
    model = train(keeping(parts.train, np.arange(0, parts.train.tokens, 3)), kind)
    assert "_" not in model.tags
    assert evaluate(model, parts.held_out).accuracy > 0.8


@pytest.mark.parametrize("kind", KINDS)
def test_no_label_at_all_is_a_clear_error(sample, kind):
    with pytest.raises(StudioError, match="no tags yet"):
        train(keeping(sample, []), kind)


@pytest.mark.parametrize("options", [{}, {"preset": "tnt"}])
def test_the_trigram_hmm_counts_no_pair_across_an_untagged_word(options):
    corpus = Corpus.from_sentences([["a", "b", "c", "d"]], [["X", "_", "Y", "Z"]])
    model = train(corpus, "trigram-hmm", **options)
    names = (*model.tags, "boundary")
    counted = {(names[i], names[j]) for i, j in np.argwhere(model.bigrams.counts)}
    assert counted == {("boundary", "X"), ("Y", "Z"), ("Z", "boundary")}
    assert model.trigrams.values.sum() == 2
    assert model.vocabulary.words == ("a", "c", "d")
    assert model.tag(["a", "c", "d"]) == ["X", "Y", "Z"]


def test_where_a_sentence_is_cut_the_gradient_is_still_that_of_the_loss():
    corpus = Corpus.from_sentences([list("abcdefghij"), list("klmno")], [list("__X____YZ_"), list("X___Y")])
    rng = np.random.default_rng(0)
    labels = Labels.of(corpus)
    batches = training_batches(labels, rng)
    assert sorted(sorted(batch.positions) for batch in batches) == [
        [1, 2, 3],
        [6, 7, 8, 9],
        [10, 11],
        [13, 14],
    ]
    moves = rng.normal(size=(4, 4))
    for batch in batches:
        scores = rng.normal(size=(len(batch.positions), 3))
        _, _, by_move = chain_loss(scores, moves, batch)
        expected = numeric_gradient(lambda each, s=scores, b=batch: chain_loss(s, each, b)[0], moves)
        np.testing.assert_allclose(by_move, expected, atol=1e-6)
        assert np.allclose(by_move[-1], 0) == (batch.positions[0] != 10)


def invented(seed, sentences):
    """A language in which only a word's company tells its class, and the test puts it in other company."""
    rng = np.random.default_rng(seed)
    words = ["".join(letters) for letters in np.random.default_rng(0).choice(list("abcdefgh"), (60, 6))]
    classes = {"N": words[:30], "V": words[30:]}
    marks = {"N": "the", "V": "to"}
    tags = rng.choice(["N", "V"], sentences).tolist()
    return [[marks[tag], str(rng.choice(classes[tag]))] for tag in tags], classes


@pytest.mark.parametrize("kind", KINDS)
def test_raw_text_tells_the_tags_of_words_that_were_never_labelled(kind, tmp_path):
    raw, classes = invented(1, 800)
    taught = [([word], [tag]) for tag, words in classes.items() for word in words[:8]]
    corpus = Corpus.from_sentences(*zip(*taught, strict=True))
    asked = [[word] for words in classes.values() for word in words[8:]]
    answers = [[tag] for tag, words in classes.items() for _ in words[8:]]
    save_model(train(corpus, kind, raw_text=raw), tmp_path / "raw.model")
    model = load_model(tmp_path / "raw.model")
    assert model.tag_all(asked) == answers != train(corpus, kind).tag_all(asked)
    decoding = model.decode(asked[0] + asked[1])
    check(explain_path(decoding, decoding.path), depth=3)


def test_the_inspector_says_what_a_word_is_used_like_and_why_another_tag_lost():
    raw, classes = invented(1, 800)
    text = Corpus.from_sentences(raw)
    tags = ["N" if words[0] == "the" else "V" for words in raw[:8]]
    model = train(text.with_token_tags(range(1, 16, 2), tags), "crf")
    decoding = model.decode(["to", classes["V"][0]])
    question, link = explain_cell_and_choice(decoding, "viterbi", 1, model.tag_index["N"]).links[0]
    assert question == "Why V, and not N?"
    check(link())
    features = next(term for term in link().workings[0].terms if term.label.startswith("features(V"))
    contrast = features.link().workings[0]
    assert contrast.title == "For V (+) and for N (−)"
    names = [term.label for term in contrast.terms]
    assert "previous word is “to”" in names
    (usage,) = (name for name in names if name.startswith("used like "))
    assert set(usage.removeprefix("used like ").split(", ")) <= set(classes["V"])


def test_maxents_word_sheet_is_in_plain_words_and_counts_the_vectors():
    raw, classes = invented(1, 800)
    tags = ["N" if words[0] == "the" else "V" for words in raw[:8]]
    model = train(Corpus.from_sentences(raw).with_token_tags(range(1, 16, 2), tags), "maxent")
    words = ["to", classes["V"][0]]
    sheet = model.word_sheet(Corpus.from_sentences([words]), 1)
    names = [row[0] for row in sheet.rows]
    assert "previous word is “to”" in names and any(name.startswith("used like ") for name in names)
    assert sheet.header[1] == "V"
    assert sheet.rows[0][2] == pytest.approx(
        model.decode(words).posteriors[1, model.tag_index["N"]], rel=1e-4
    )


def test_more_labels_do_not_redo_the_vectors(sample):
    first, second = (train(keeping(sample, range(count)), "maxent") for count in (20, 40))
    assert first.vectors.vectors is second.vectors.vectors
    assert train(sample, "maxent", passes=1).vectors is None


def test_a_crf_on_the_hmms_candidates_is_as_good_and_the_same_on_any_number_of_threads(sample, monkeypatch):
    parts = split(sample)
    partly = keeping(parts.train, np.flatnonzero(np.arange(parts.train.tokens) % 5))
    dense = train(partly, "crf", segmenter=False)
    monkeypatch.setattr("hmmstudio.core.models.crf.training._MOST_DENSE_MOVES", 0)
    models = []
    for threads in ("1", "3"):
        monkeypatch.setenv("HMMSTUDIO_THREADS", threads)
        models.append(train(partly, "crf", candidates=8, segmenter=False))
    one, three = models
    assert one.hmm_prunes and np.array_equal(one.weights.values, three.weights.values)
    without_votes = [evaluate(replace(each, power=0.0), parts.held_out).accuracy for each in (one, dense)]
    assert without_votes[0] > without_votes[1] - 0.02
    decoding = one.decode(["the", "glorping", "race"])
    check(explain_path(decoding, decoding.path))
    assert one.decode(["the"], {0: "VERB"}).tags == ["VERB"]
