from pathlib import Path

import pytest
from pytest import approx

from hmmstudio import Corpus, StudioError, baum_welch, evaluate, load_model, split, train
from hmmstudio.core.corpus.tagmap import rename
from hmmstudio.core.evaluation import comparison, experiments
from hmmstudio.core.evaluation.confidence import Confidence
from hmmstudio.core.evaluation.monitor import Monitor
from hmmstudio.core.storage.models import save_model
from hmmstudio.workspace.projects import load_project

NOUNS = rename(["NOUN", "PRON"], "N")
VERBS = rename(["VERB", "AUX"], "V")


@pytest.fixture(scope="module")
def parts(sample):
    return split(sample, 0.2)


def by_hand(model, gold, *edits):
    """The accuracy when both sides' tags go through the edits."""
    right = 0
    for guesses, tags in zip(model.tag_all(gold), gold.taggings(), strict=True):
        for guess, tag in zip(guesses, tags, strict=True):
            for edit in edits:
                guess = edit.renames.get(guess, guess)
                tag = edit.renames.get(tag, tag)
            right += guess == tag
    return right / gold.tokens


def test_an_older_model_is_scored_through_the_merge(parts):
    model = train(parts.train)
    result = evaluate(model, parts.held_out.edited(NOUNS))
    assert result.accuracy == approx(by_hand(model, parts.held_out, NOUNS))
    assert NOUNS.title in " ".join(result.warnings)
    assert Confidence.of(model, result).posteriors.row_sums() == approx(1, abs=1e-3)


def test_models_with_different_merges_meet_on_one_tag_set(parts):
    models = [train(parts.train.edited(*edits)) for edits in ([], [NOUNS], [VERBS], [VERBS, NOUNS])]
    gold = comparison.common_gold(models, parts.held_out)
    trials = [comparison.Trial.of(model, gold) for model in models]
    for model, trial in zip(models, trials, strict=True):
        assert comparison.why_incomparable(model, gold) == ""
        assert trial.accuracy_on() == approx(by_hand(model, parts.held_out, NOUNS, VERBS))
        assert abs(comparison.paired_test(trials[0], trial).difference) < 0.02


def test_conflicting_merges_are_not_scored(parts):
    model = train(parts.train.edited(NOUNS))
    gold = parts.held_out.edited(rename(["PRON", "DET"], "S"))
    assert "PRON" in comparison.why_incomparable(model, gold)
    assert comparison.common_gold([model], gold) is gold
    with pytest.raises(StudioError, match="PRON"):
        evaluate(model, gold)


def test_another_tag_set_is_told_from_a_small_training_text(parts):
    lowered = [[tag.lower() for tag in tags] for tags in parts.held_out.taggings()]
    other = Corpus.from_sentences(parts.held_out.sentences(), lowered)
    assert "tag sets differ" in comparison.why_incomparable(train(parts.train), other)
    assert comparison.why_incomparable(train(parts.train.take([0])), parts.held_out) == ""


def test_baum_welch_from_an_older_model_is_scored_through_the_merge(parts):
    text = parts.held_out.edited(NOUNS)
    for step in baum_welch(text, init=train(parts.held_out), iterations=1):
        expected = by_hand(step.model, parts.held_out, NOUNS)
        assert Monitor(text, None, step.model).accuracy(step.model) == approx(expected)
        assert evaluate(step.model, text).accuracy == approx(expected)


def test_trying_a_second_merge_retrains_with_both(parts):
    model = train(parts.train)
    result = evaluate(model, parts.held_out.edited(NOUNS))
    both = train(parts.train.edited(NOUNS, rename(["N", "ADJ"], "N")))
    tried = experiments.merging(model, parts.train, result, ("N", "ADJ"))
    assert tried.retrained == evaluate(both, parts.held_out).accuracy


def test_the_same_words_with_other_tags_are_another_corpus(tmp_path):
    words = [["a", "b"], ["c"]]
    own = Corpus.from_sentences(words, [["X", "Y"], ["X"]])
    save_model(train(own), tmp_path / "m.model")
    origin = load_model(tmp_path / "m.model").origin
    assert origin.is_from(own)
    assert origin.is_from(own.take([1, 0]).take([1, 0]))
    assert not origin.is_from(Corpus.from_sentences(words, [["Y", "X"], ["X"]]))


def test_a_model_from_the_first_release_knows_its_corpus():
    project = load_project(Path(__file__).parents[1] / "formats" / "project-1.hmmstudio")
    entry = next(entry for entry in project.models if entry.dataset)
    text = entry.dataset.split.train
    assert entry.model.origin.is_from(text)
    assert not entry.model.origin.is_from(text.take([0]))
