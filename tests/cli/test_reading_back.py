"""What a command writes is what was asked for, and reads back."""

import csv
import io
import json
import math

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from hmmstudio import Corpus, train
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.io.reading import read_text
from hmmstudio.core.models.tagging import tagged_text
from tests.cli.running import as_json, run

PIECES = [*"ab1 /\\_\t\n,;|()[]<>#\"'.=\xa0", "<s>", "</s>", "\\x{20}", '{"', "*x*", "NN", "-DOCSTART-"]
labels = st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join).filter(str.strip)
sentences = st.lists(st.lists(labels, min_size=1, max_size=4), min_size=1, max_size=4)


def test_a_word_with_a_space_is_scored_after_tagging(file, tmp_path):
    gold = file("gold.tsv", "New York\tPROPN\nsleeps\tVERB\n\nHe\tPRON\nsleeps\tVERB\n")
    run("train", gold, "-o", tmp_path / "m")
    tagged = file("tagged", run("tag", tmp_path / "m", gold).stdout)
    result = as_json("score", tagged, gold)
    assert result["tokens"] == 4
    assert result["accuracy"] == 1


@given(sentences, labels)
@example([["New York", "1/2"]], "A/B")
@example([["<s>_)"]], "(")
def test_tagged_text_reads_back_whatever_its_words_and_tags(words, tag):
    model = train(Corpus.from_sentences([["a"]], [[tag]]), "baseline")
    source = "".join(json.dumps({"words": sentence}) + "\n" for sentence in words)
    pieces = tagged_text(model, io.BytesIO(source.encode()), pytest.fail, options=ReadOptions(format="jsonl"))
    again = read_text("".join(pieces))
    assert again.words.values() == read_text(source).words.values()
    assert list(again.tags.labels) == [tag]


def test_a_table_refuses_a_word_that_would_break_its_row(file):
    source = file("a.jsonl", '{"words": ["a\\tb", "c"]}\n')
    assert "line 1" in run("tag", "example:sample", source, "--to", "tsv", status=1).stderr


@pytest.mark.parametrize("flags, expected", [([], 0.067 * 0.37), (["--logs"], math.log(0.067 * 0.37))])
def test_a_lattice_is_exported_in_the_numbers_asked_for(flags, expected, tmp_path):
    run("decode", "example:race", "I want", *flags, "-o", tmp_path / "l.csv")
    rows = csv.reader((tmp_path / "l.csv").read_text("utf-8-sig").splitlines())
    (pronoun,) = (row for row in rows if row[0] == "PPSS")
    assert float(pronoun[1]) == pytest.approx(expected)
