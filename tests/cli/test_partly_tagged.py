"""A user's unfinished tagging opens, and is never mixed up with a model's."""

import pytest

from hmmstudio import evaluate_from_text, load_model, read_corpus, save_corpus
from hmmstudio.core.corpus.io.reading import read_text
from hmmstudio.core.corpus.io.saving import own_suffix
from tests.cli.running import run

LABELLED = [("the", "DET"), ("dog", "VERB"), ("sleeps", None), (".", None)]
SHEET = "sent,word,pos\n1,the,DET\n1,dog,VERB\n1,sleeps,\n1,.,\n2,a,\n2,cat,NOUN\n2,ran,\n2,.,\n"
ROW = "{}\t{}\t_\t{}\t_\t_\t_\t_\t_\t_\n"
FILES = {
    "a.csv": SHEET,
    "a.txt": "the/DET dog/VERB sleeps/_ ./_\na/_ cat/NOUN ran/_ ./_\n",
    "a.conllu": "".join(ROW.format(n, word, tag or "_") for n, (word, tag) in enumerate(LABELLED, 1)) + "\n",
}


@pytest.mark.parametrize("name", FILES)
def test_tagging_keeps_labels_and_marks_guesses(file, name):
    source = file(name, FILES[name])
    once = run("tag", "example:sample", source).stdout
    twice = run("tag", "example:sample", file("once.conllu", once)).stdout
    assert "\t.\t_\tPUNCT\t" in once
    assert list(read_text(once)[0]) == LABELLED
    assert twice == once
    afresh = run("tag", "example:sample", source, "--no-tags", "--to", "slash").stdout
    assert afresh.startswith("the/DET dog/NOUN")


def test_guesses_do_not_go_into_a_format_that_cannot_mark_them(file):
    result = run("tag", "example:sample", file("a.csv", SHEET), "--to", "tsv", status=1)
    assert "only CoNLL-U" in result.stderr


def test_a_sheet_with_empty_cells_is_labelled_and_saved(file, tmp_path):
    corpus = read_corpus(file("a.csv", SHEET)).with_token_tags([2, 3, 4, 6], ["VERB", "PUNCT", "DET", "VERB"])
    save_corpus(corpus, tmp_path / "b.csv")
    assert (tmp_path / "b.csv").read_text().endswith("2,a,DET\n2,cat,NOUN\n2,ran,VERB\n2,.,_\n")


@pytest.mark.parametrize("place", [0, 1])
def test_a_row_whose_id_a_spreadsheet_spoiled_is_a_problem(place):
    rows = FILES["a.conllu"].split("\n")
    rows[place] = "#DIV/0!" + rows[place][1:]
    corpus = read_text(FILES["a.conllu"] * 2 + "\n".join(rows))
    assert [problem.line for problem in corpus.report.problems] == [11 + place]


@pytest.mark.parametrize("command", ["train", "em"])
def test_a_model_is_not_saved_under_the_name_of_standard_output(command):
    assert "name a file" in run(command, "example:sample", "-o", "-", status=2).stderr


def test_a_users_own_tags_stay_apart_from_guesses_through_two_rounds(file, tmp_path):
    sheet = file("a.csv", SHEET.replace("VERB", "V"))
    run("train", sheet, "-o", tmp_path / "m")
    once = run("tag", tmp_path / "m", sheet).stdout
    assert run("tag", tmp_path / "m", file("once.conllu", once)).stdout == once


def test_wrong_cuts_among_untagged_words_do_not_lower_tag_f1():
    gold = read_text("The/DET dog/NOUN saw/_ cats,dogs/_ ./PUNCT\n")
    result = evaluate_from_text(load_model("example:sample"), gold)
    assert result.word_f1 < 1
    assert result.matches["tag"] == (3, 3, 3)


def test_plain_text_is_no_format_for_its_labels(file):
    text = read_corpus(file("raw.txt", "The dog sleeps. It is tired.\n"))
    assert own_suffix(text) == ".txt"
    assert own_suffix(text.with_token_tags([0], ["DET"])) is None
