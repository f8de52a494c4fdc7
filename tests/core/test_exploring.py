"""The tokeniser, search, the lexicon, checks and tag maps."""

import pytest

from hmmstudio import StudioError, evaluate, load_model, read_map, save_model, search, split, train
from hmmstudio.core.corpus import checks, tagmap
from hmmstudio.core.corpus.io.reading import read_text
from hmmstudio.core.corpus.lexicon import lexicon_sheet
from hmmstudio.core.corpus.splits import Split
from hmmstudio.core.corpus.tokeniser import Tokeniser
from hmmstudio.core.evaluation.spans import are_span_tags
from hmmstudio.core.models.vocabulary import Vocabulary


@pytest.mark.parametrize("name, text, tokens", [
    ("en_ewt-ud-train.conllu", "I don't race.", "I do n't race ."),
    ("brown.zip", "I don't race.", "I don't race ."),
    ("en_ewt-ud-train.conllu", "Zork’s well-known $5, Mr. Lee!", "Zork 's well - known $ 5 , Mr. Lee !"),
    ("brown.zip", '"Zork\'s well-known $5."', "`` Zork's well-known $5 . ''"),
    ("de_gsd-ud-dev.conllu", "Er ist im Haus.", "Er ist in dem Haus ."),
    ("hi_pud-ud-test.conllu", "वह किताब पढ़ता है।", "वह किताब पढ़ता है ।"),
])  # fmt: skip
def test_typed_text_is_cut_as_the_corpus_was(public, name, text, tokens):
    assert Vocabulary.of(public(name)).tokeniser(text) == tokens.split()


@pytest.mark.parametrize("counts, text, tokens", [
    ({"l'": 9, "eau": 1}, "l'ami cafe\u0301", ["l'", "ami", "café"]),
    ({"我": 5, "喜欢": 2, "喜": 1, "音乐": 1}, "我喜欢音乐。", ["我", "喜欢", "音乐", "。"]),
    ({"học sinh": 1}, "học sinh đi", ["học sinh", "đi"]),
    ({}, "می\u200cروم، 10\u00a0000 3.5 a@b.org 👩\u200d🔬", ["می\u200cروم", "،", "10\u00a0000", "3.5", "a@b.org", "👩\u200d🔬"]),
])  # fmt: skip
def test_any_script(counts, text, tokens):
    assert Tokeniser(counts)(text) == tokens


CORPUS = read_text("I/P want/V to/TO race/V\nThe/D race/N to/IN Rome/N\nand/or/CC Race/N */SYM\n")


@pytest.mark.parametrize("pattern, positions", [
    ("race", [3, 5, 9]), ("N", [5, 7, 9]), ("race/V", [3]), ("to/TO */V", [2]), ("to *", [2, 6]), ("r*e", [3, 5, 7, 9]),
    ("and/or", [8]), ("\\*", [10]), ("(start) */D", [4]), ("*/N (end)", [7]), ("race The", []), ("to/in", [6]),
])  # fmt: skip
def test_search(pattern, positions):
    assert search(CORPUS, pattern).positions.tolist() == positions


def test_the_lexicon_puts_ambiguous_words_first():
    assert [row[:4] for row in lexicon_sheet(CORPUS).rows[:3]] == [
        ("to", 2, 2, 1.0),
        ("race", 2, 2, 1.0),
        ("I", 1, 1, 0.0),
    ]


def test_checks_find_planted_mistakes():
    corpus = read_text(
        "a/DET dog/NOUN ran/VERB\n" * 12 + "a/DET dog/NUON ran/VERB\na/DET cat/noun sat/VERB\n"
    )
    found = checks.check(corpus, Split(corpus.take(range(1, 14)), corpus.take([0]), ""))
    assert {each.fix for each in found if each.check == checks.TYPO} == {("NUON", "NOUN"), ("noun", "NOUN")}
    (two_ways,) = (each for each in found if each.check == checks.TWO_WAYS)
    assert (
        "NOUN 12×, NUON 1×" in two_ways.detail and len(search(corpus, two_ways.pattern, True).positions) == 13
    )
    assert [each.detail for each in found if each.check == checks.OVERLAP] == [
        'The held-out sentence "a dog ran"'
    ]
    assert checks.check(CORPUS, split(CORPUS, 0)) == []


def test_a_tag_map_travels_with_the_model(file, tmp_path):
    edits = tagmap.STRIP_BROWN, read_map(file("small.map", "NN\tNOUN\nAT\tDET\n"))
    corpus = read_text("the/at-tl dog/nn ran/vbd\n")
    assert tagmap.unmapped(corpus.tags.labels, edits) == ["vbd"]
    save_model(train(corpus.edited(*edits)), tmp_path / "m")
    result = evaluate(load_model(tmp_path / "m"), read_text("the/at dog/fw-nn-hl\n"))
    assert (result.accuracy, set(result.per_tag)) == (1.0, {"DET", "NOUN"})
    with pytest.raises(StudioError, match="line 2"):
        read_map(file("bad.map", "NN NOUN\nAT\n"))


def test_browns_map_covers_brown(public, shared):
    edit = read_map(shared("corpora/en-brown.map"))
    assert len(public("brown.zip").edited(edit).tags.labels) == 12


def test_the_sample_is_large_varied_and_consistent(sample):
    assert len(set(sample.fingerprints)) == len(sample) >= 500
    assert list(sample.columns) == ["upos", "xpos", "chunk"] and are_span_tags(sample.columns["chunk"].labels)
    assert all(
        len(sample.lexicon.row(sample.words.index[word])[0]) > 1 for word in ("race", "back", "book", "that")
    )
