"""Training on text in which only some words have tags, and with the help of raw text."""

import numpy as np
import pytest

from hmmstudio import Corpus, StudioError, evaluate, load_model, save_model, split, train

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
