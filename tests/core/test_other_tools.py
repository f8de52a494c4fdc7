"""Files as other taggers, courses and annotation tools write them."""

import json
import random
import shlex
from pathlib import Path

import pytest

from hmmstudio import StudioError, read_corpus
from hmmstudio.core.corpus.checks import likely_typos
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.io.doubt import DoubtfulReading
from hmmstudio.core.corpus.io.reading import load, preview, read_text
from tests.cli.running import as_json, run
from tests.core import corpus_forms

CASES = Path(__file__).parents[1] / "cases" / "other-tools"
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))
MORE = json.loads((CASES.parent / "other-languages.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", EXPECTED)
def test_each_kind_of_file(name):
    expected = EXPECTED[name]
    if name in ("cyrillic_code_page.tsv", "one_stray_byte.tsv"):
        with pytest.raises(StudioError, match="--encoding"):
            read_corpus(CASES / name)
        return
    corpus = read_corpus(CASES / name, strict=True)
    if "words" in expected:
        assert not corpus.is_tagged
        assert corpus.sentences() == expected["words"]
    else:
        assert [[list(pair) for pair in sentence] for sentence in corpus] == expected["sentences"]


@pytest.mark.parametrize("name", MORE)
def test_two_sentences_in_other_languages_and_orders(name):
    case = MORE[name]
    if "asks" in case:
        with pytest.raises(StudioError, match=case["asks"]):
            read_text(case["text"])
        return
    corpus = read_text(case["text"])
    tokens = corpus.sentence(0)
    if corpus.is_tagged:
        tokens = list(map("/".join, next(iter(corpus))))
    expected = case["starts"].split()
    assert tokens[: len(expected)] == expected
    assert len(corpus) == 2


@pytest.mark.parametrize("form", corpus_forms.TAGGED)
def test_random_corpora_read_right_or_ask(form, file):
    asked = 0
    for seed in range(40):
        rng = random.Random(seed)
        corpus = corpus_forms.random_corpus(rng, rng.choice([2, 3, 5, 40]))
        truth = [[(token.word, token.tag) for token in sentence] for sentence in corpus]
        text = form(corpus, rng)
        try:
            assert list(read_text(text)) == truth, seed
        except DoubtfulReading as doubt:
            asked += 1
            assert list(load([file("a", text)], doubt.choices[0].options).corpus()) == truth, seed
    assert asked <= 2


@pytest.mark.parametrize("seed", range(12))
def test_random_files_with_no_tags(seed):
    rng = random.Random(seed)
    corpus = corpus_forms.random_corpus(rng, rng.choice([2, 20]))
    words = [[token.word for token in sentence] for sentence in corpus]
    symbols = rng.choice(["H T", "1 2 3", "A C G T", "walk shop clean"]).split()
    rows = [rng.choices(symbols, k=6) for _ in range(rng.choice([3, 30]))]
    separator = rng.choice(" ,\t")
    for text, truth in (
        (corpus_forms.numbered_words(corpus, rng), words),
        ("\n".join(map(separator.join, rows)), rows),
    ):
        assert not read_text(text).is_tagged
        assert read_text(text).sentences() == truth


@pytest.mark.parametrize("name", ["word_lemma.tsv", "malt.tab", "toy.txt", "apertium.txt", "page.html"])
def test_each_choice_is_selected_by_its_flags_and_by_its_options(name, file):
    path = file(name, MORE[name]["text"])
    with pytest.raises(DoubtfulReading) as doubt:
        read_corpus(path)
    refusal = run("info", path, status=1).stderr
    for choice in doubt.value.choices:
        assert choice.flags in refusal
        corpus = preview([path], choice.options)
        summary = as_json("info", path, *shlex.split(choice.flags))
        assert (summary["tokens"], summary["tag_column"]) == (corpus.tokens, corpus.tag_column)


@pytest.mark.parametrize("name", ["word_tag_lemma.txt", "word_tag_lemma_slashes.txt", "tei_words.xml"])
def test_lemmas_are_kept_as_a_column(name):
    columns = read_corpus(CASES / name).columns.values()
    assert ["the", "ferry"] in [column.values(0, 2) for column in columns]


@pytest.mark.parametrize("encoding, words", [
    ("cp1250", "Děti čtou knihu Řeka teče městem"),
    ("cp1250", "Żółta łódka płynie Książka leży"),
    ("cp1250", "Brod počeo ploviti"),
    ("cp1250", "To jest koń"),
    ("cp1250", "Ez az első hajó"),
    ("cp1254", "Bu bir başka gemi"),
    ("cp1257", "Tas nevarēja peldēt"),
    ("cp1251", "Кошка спит на окне"),
    ("cp1253", "Η γάτα κοιμάται"),
    ("cp1254", "Çocuk ışığı açtı Kuş uçtu"),
    ("cp932", "猫 が 走る 雨 だ"),
    ("gb18030", "我 喜欢 茶 他 走"),
])  # fmt: skip
def test_another_code_page_is_asked_for(encoding, words, file):
    path = file("a.txt", " ".join(f"{word}/X" for word in words.split()).encode(encoding))
    with pytest.raises(DoubtfulReading) as doubt:
        read_corpus(path)
    assert words.split() in [preview([path], each.options).sentence(0) for each in doubt.value.choices]
    assert "--encoding" in run("tag", "example:sample", path, status=1).stderr


@pytest.mark.parametrize("words", [
    "A lição é fácil ações têm razão",
    "Þetta er góð þýðing Ég á bók þá",
    "Perché così è più facile",
    "Tha cèilidh anns an tìr mhòr",
    "Træer ved søen",
    "Mon cœur connaît la pièce",
    "Hääyö on pitkä pöytä jää",
    "Zoë’s café in São Paulo — «für» Søren 5m² ½",
])  # fmt: skip
def test_western_text_needs_no_flag(words, file):
    path = file("a.txt", " ".join(f"{word}/X" for word in words.split()).encode("cp1252"))
    assert read_corpus(path).sentence(0) == words.split()


@pytest.mark.parametrize("good", ["für", "घर अच्छा"])
def test_a_stray_byte_is_named_by_its_line(good, file):
    path = file("a.txt", f"{good}\nok\n".encode() + b"caf\xe9\n")
    with pytest.raises(StudioError, match="line 3: a stray byte"):
        load([path], ReadOptions())
    assert "line 3" in run("tag", "example:sample", path, status=1).stderr


def test_tag_finds_the_words_in_any_form():
    for name in ("numbered_untagged.txt", "tei_words.xml", "hash_boundary.txt", "array_of_objects.json"):
        tagged = read_text(run("tag", "example:sample", CASES / name).stdout)
        assert tagged.sentences() == EXPECTED["numbered_untagged.txt"]["words"]


def test_of_browns_tags_only_the_one_that_is_cut_short_is_called_a_typo(public):
    assert [finding.fix for finding in likely_typos(public("brown.zip"))] == [("fw-in+at-t", "fw-in+at-tl")]


@pytest.mark.parametrize("layout", [(" ", "/"), (" ", "_"), ("\n", "/"), ("\n", "\t"), ("\n", ",")])
@pytest.mark.parametrize("words, tags", [
    ("a b c d", "A B C D"),
    ("a b", "X Y"),
    ("1 2 3 4", "N V D N"),
    ("3 1", "H C"),
    ("w4 w3 w5 w5", "2 0 1 1"),
    ("h g d c", "B-PER B-PER B-PER O"),
    ("w1 w2 w3 w4", "DT NN VBZ JJ"),
    ("a b a", "noun verb determiner"),
    ("walk shop walk walk clean shop", "A B C D E F"),
])  # fmt: skip
def test_homework_is_read_as_words_then_tags_however_odd(words, tags, layout):
    between_tokens, between_fields = layout
    pairs = list(zip(words.split(), tags.split(), strict=True))
    assert list(read_text(between_tokens.join(map(between_fields.join, pairs)))) == [pairs]


def test_one_short_row_of_symbols_is_no_table():
    assert read_corpus("example:ababb").sentences() == [list("ababb")]


@pytest.mark.parametrize("name", ["token_offsets.tsv", "vertical.vrt", "../ranges_empty_nodes.conllu"])
def test_an_empty_row_ends_no_sentence_where_ids_or_markup_do(name):
    lines = (CASES / name).read_text(encoding="utf-8").split("\n")
    third_row = [number for number, line in enumerate(lines) if "\t" in line][2]
    lines.insert(third_row, "")
    assert list(read_text("\n".join(lines))) == list(read_corpus(CASES / name))


def test_a_stray_cell_does_not_turn_row_numbers_into_words():
    text = "1\tWe\tPRP\n2\tsaw\tVBD\n#DIV/0!\tthree\tCD\n4\tboats\tNNS\n\n1\tGulls\tNNS\n2\tcry\tVBP\n"
    assert read_text(text).sentences() == [["We", "saw", "three", "boats"], ["Gulls", "cry"]]


def test_a_header_above_one_row_is_not_a_line_of_words_above_their_tags():
    assert list(read_text("sentence\tword\ttag\n1\tOK\tUH\n")) == [[("OK", "UH")]]
