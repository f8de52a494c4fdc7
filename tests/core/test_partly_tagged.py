"""`_` means not tagged yet: it is never counted, learned or scored."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

import hmmstudio
from hmmstudio.cli.main import studio
from hmmstudio.core.corpus.checks import check
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.dictionary import dictionary_of
from hmmstudio.core.corpus.lexicon import lexicon_sheet
from hmmstudio.core.errors import StudioError
from hmmstudio.core.evaluation.comparison import Trial
from hmmstudio.core.evaluation.confidence import Confidence
from hmmstudio.core.evaluation.experiments import Recipe, learning_curve
from hmmstudio.core.evaluation.states import StateMatch
from hmmstudio.core.models.registry import KINDS


def written(*sentences):
    pairs = [[token.split("/") for token in sentence.split()] for sentence in sentences]
    words = [[pair[0] for pair in sentence] for sentence in pairs]
    return Corpus.from_sentences(words, [[(*pair, None)[1] for pair in sentence] for sentence in pairs])


@pytest.fixture(scope="module")
def partly(sample):
    """Half of the tokens of every third sentence keep their tags."""
    keeps = np.repeat(np.arange(len(sample)) % 3 == 0, np.diff(sample.offsets))
    gaps = np.flatnonzero(~keeps | (np.random.default_rng(0).random(sample.tokens) < 0.5))
    return sample.with_token_tags(gaps, ["_"] * len(gaps))


def test_the_bigram_hmm_counts_tagged_tokens_and_tagged_neighbours():
    model = hmmstudio.train(written("a/D b/N c d/V", "e a/D", "f g"), smoothing="none")
    names = [*model.tags, "|"]
    counts = model.transitions.counts
    pairs = {names[i] + names[j]: counts[i, j] for i, j in zip(*counts.nonzero(), strict=True)}
    assert pairs == {"|D": 1, "DN": 1, "V|": 1, "D|": 1}
    assert dict(zip(model.vocabulary.words, model.vocabulary.counts, strict=True)) == {"a": 2, "b": 1, "d": 1}


@pytest.mark.parametrize("kind", KINDS)
def test_no_kind_learns_the_gap_and_none_trains_on_gaps_alone(kind):
    assert set(hmmstudio.train(written("a/D b c/N", "d e"), kind).tags) == {"D", "N"}
    with pytest.raises(StudioError, match="no tags yet"):
        hmmstudio.train(written("a b"), kind)


def test_scores_are_those_of_the_tagged_tokens(sample, partly):
    model = hmmstudio.train(sample.take(range(30)))
    whole = hmmstudio.evaluate(model, sample)
    given = partly.is_labelled
    result = hmmstudio.evaluate(model, partly)
    assert result.accuracy == pytest.approx(whole.right[given].mean())
    assert result.unknown_accuracy == pytest.approx(whole.right[given & ~whole.known].mean())
    assert result.errors().tolist() == np.flatnonzero(given & ~whole.right).tolist()
    assert (result.tokens, result.untagged_tokens) == (given.sum(), (~given).sum())
    assert result.confusion.counts.sum() == given.sum() and "_" not in result.per_tag
    assert sum(errors for _, errors, _ in result.words_sheet(10_000).rows) == len(result.errors())
    assert StateMatch.of(model, partly).accuracy == pytest.approx(result.accuracy)
    share_of_nouns = partly.tag_counts["NOUN"] / given.sum()
    assert Confidence.of(model, result).curve("NOUN").precision[-1] == pytest.approx(share_of_nouns)
    low, high = Trial.of(model, partly).interval()
    assert low < result.accuracy < high
    with pytest.raises(StudioError, match="has a tag yet"):
        hmmstudio.evaluate(model, written("a b"))


def test_spans_are_scored_in_wholly_tagged_sentences():
    gold = written("a/B-NP b/I-NP c/O", "a/B-NP b c/O")
    predicted = written("a/B-NP b/I-NP c/O", "a/B-NP b/I-NP c/O")
    assert hmmstudio.score(predicted, gold).span_counts == {"NP": (1, 1, 1)}


def test_experiments_score_every_tag_once_and_grow_by_tags(partly):
    trial = hmmstudio.cross_validate(partly, folds=3)
    assert trial.lengths.sum() == partly.labelled_tokens and "not tagged yet" in trial.warnings[-1]
    parts = hmmstudio.split(partly)
    assert max(learning_curve(parts, Recipe())) == parts.train.labelled_tokens


def test_the_lexicon_the_dictionary_and_the_checks_see_no_gap():
    corpus = written("a/D b/N", "a/D b", "a/D b/V", "a/D b", "c")
    assert dictionary_of(corpus) == {"a": ["D"], "b": ["N", "V"]}
    sheet = lexicon_sheet(corpus)
    assert sheet.rows[0] == ("b", 4, 2, 1.0, "N 1  ·  V 1") and "3 tokens not tagged yet" in sheet.title
    (finding,) = check(corpus, hmmstudio.split(corpus, 0))
    assert finding.detail.endswith("N 1×, V 1×")


def test_baum_welch_counts_only_the_given_tags():
    labelled = written("a/D b/N c", "x a/D")
    steps = hmmstudio.baum_welch(written("a b", "a b"), labelled=labelled, iterations=2, tolerance=0)
    model = list(steps)[-1].model
    assert model.tags == ("D", "N") and model.vocabulary.words == ("a", "b")
    assert model.emissions.weights.dense() == pytest.approx(np.array([[4, 0], [0, 3]]))
    assert model.transitions.counts == pytest.approx(np.array([[0, 3, 1], [0, 0, 2], [3, 0, 0]]))


def test_info_counts_the_gaps_apart(file):
    path = file("a.tsv", "word\ttag\nthe\tDET\ncat\t_\nsleeps\tVERB\n\nthe\tDET\ndog\tNOUN\nbarks\tVERB\n")
    summary = json.loads(CliRunner().invoke(studio, ["info", str(path), "--json"]).stdout)
    assert (summary["tags"], summary["untagged_tokens"], summary["problems"]) == (3, 1, [])


@pytest.mark.parametrize("extension", ["conllu", "txt", "tsv", "jsonl"])
@pytest.mark.parametrize("given", [0, 1, 40])
def test_a_file_with_gaps_is_read_whole(sample, tmp_path, extension, given):
    text = Corpus.from_sentences(sample.sentences()[:20])
    places = np.arange(given) * 3 + 1
    text = text.with_token_tags(places, sample.tags.take(places).values())
    hmmstudio.save_corpus(text, tmp_path / f"a.{extension}")
    again = hmmstudio.read_corpus(tmp_path / f"a.{extension}")
    assert again.sentences() == text.sentences() and again.tag_counts == text.tag_counts
    assert again.is_labelled.tolist() == text.is_labelled.tolist()


def rows_of(path):
    return [line.split("\t") for line in path.read_text("utf-8").splitlines() if line[:1].isdigit()]


def test_guesses_are_marked_and_never_come_back_as_labels(partly, sample_model, tmp_path):
    partly = Corpus.from_sentences(partly.sentences()[:9], partly.taggings()[:9])
    hmmstudio.save_with_guesses(partly, sample_model, tmp_path / "a.conllu")
    rows = rows_of(tmp_path / "a.conllu")
    assert [row[3] for row in rows] == hmmstudio.guesses(sample_model, partly).tags.values()
    assert [row[9] != "Guessed=Yes" for row in rows] == partly.is_labelled.tolist()
    again = hmmstudio.read_corpus(tmp_path / "a.conllu")
    assert again.taggings() == partly.taggings()

    gap = int(np.argmin(partly.is_labelled))
    accepted = again.with_token_tags([gap], [rows[gap][3]])
    hmmstudio.save_corpus(accepted, tmp_path / "b.conllu")
    assert hmmstudio.read_corpus(tmp_path / "b.conllu").taggings() == accepted.taggings()


@pytest.mark.parametrize("column", ["upos", "xpos"])
def test_a_guess_leaves_the_rest_of_a_treebank_alone(file, tmp_path, column):
    tags = {"upos": "_\tNN", "xpos": "NOUN\t_"}[column]
    text = f"# text = The cat\n1\tThe\tthe\tDET\tDT\t_\t2\tdet\t_\t_\n2\tcat\tcat\t{tags}\t_\t0\troot\t_\tSpaceAfter=No\n\n"
    corpus = hmmstudio.read_corpus(file("a.conllu", text), tag_column=column)
    saved = tmp_path / "b.conllu"
    hmmstudio.save_with_guesses(corpus, hmmstudio.train(written("cat/GUESS")), saved)
    marks = f"Guessed=Yes|GuessedIn={column}|SpaceAfter=No"
    assert saved.read_text("utf-8") == text.replace(tags, tags.replace("_", "GUESS")).replace(
        "SpaceAfter=No", marks
    )
    for name in ("upos", "xpos"):
        assert hmmstudio.read_corpus(saved, tag_column=name).tags.values() == corpus.columns[name].values()


@pytest.mark.filterwarnings("ignore:This format leaves out")
def test_raw_text_with_guesses_in_a_tag_set_of_its_own_opens_untagged(file, tmp_path):
    corpus = hmmstudio.read_corpus(file("raw.txt", "The cat sleeps. It purrs.\n"))
    hmmstudio.save_with_guesses(corpus, hmmstudio.train(written("cat/thing")), tmp_path / "a.conllu")
    assert all("thing" in row[3:5] for row in rows_of(tmp_path / "a.conllu"))
    again = hmmstudio.read_corpus(tmp_path / "a.conllu")
    assert again.sentences() == corpus.sentences() and not again.labelled_tokens
    hmmstudio.save_corpus(again.with_token_tags([1], ["beast"]), tmp_path / "b.conllu")
    assert hmmstudio.read_corpus(tmp_path / "b.conllu").tag_counts == {"beast": 1}
    assert "thing" not in rows_of(tmp_path / "b.conllu")[1]
