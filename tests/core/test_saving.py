import json
import warnings
import zipfile
from pathlib import Path

import pytest

from hmmstudio import Corpus, read_corpus, save_corpus
from hmmstudio.core.corpus import tagmap
from hmmstudio.core.corpus.io.reading import read_text
from hmmstudio.core.corpus.io.saving import SAME, output_of, replacements
from hmmstudio.core.corpus.io.writing import corpus_text
from hmmstudio.core.errors import StudioError, StudioWarning

CASES = Path(__file__).parents[1] / "cases"
FIRST = (
    "# sent_id = 1\n1-2\tIm\t_\t_\t_\t_\t_\t_\t_\t_\n1\tIn\tin\tADP\tAPPR\t_\t3\tcase\t_\t_\n"
    "2\tdem\tder\tDET\tART\tCase=Dat|Number=Sing\t3\tdet\t_\t_\n"
    "3\tHaus\tHaus\tNOUN\tNN\tAnimacy=Inan|Gender=Neut\t0\troot\t_\tSpaceAfter=No\n"
    "3.1\tist\tsein\tAUX\t_\t_\t_\t_\t0:root\t_\n\n"
)
BROKEN = "# sent_id = 2\n1\tNein\tnein\t\tITJ\t_\t0\troot\t_\t_\n\n"
LAST = "# sent_id = 3\n1\tJa\tja\tINTJ\tITJ\t_\t0\troot\t_\t_\n\n"
TREEBANK = FIRST + BROKEN + LAST


def read(tmp_path, name, text, encoding="utf-8", **options):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return read_corpus(tmp_path / name, **options)


@pytest.mark.parametrize("name", sorted(json.loads((CASES / "expected.json").read_bytes())))
def test_every_case_comes_back_and_takes_a_new_tag(name, tmp_path):
    try:
        corpus = read_corpus(CASES / name)
    except StudioError:
        pytest.skip("it is not a corpus")
    assert output_of(corpus, SAME).data == (CASES / name).read_bytes()
    if corpus.is_tagged:
        changed = corpus.with_token_tags([1, corpus.tokens - 1], ["NEW", "NEW"])
        save_corpus(changed, tmp_path / name)
        assert list(read_corpus(tmp_path / name)) == list(changed)


@pytest.mark.parametrize("name, before, after", [
    ("a.txt", "NN_NN  NN_NN ._.\nIt_PRP is_VBZ ._.", "NN_NN  NN_X,Y ._.\nIt_PRP is_VBZ ._."),
    ("a.txt", "1\\/2/CD ./. ./.\r\nIt/PRP is/VBZ\r\n", "1\\/2/CD ./X,Y ./.\r\nIt/PRP is/VBZ\r\n"),
    ("a.csv", 'sentence,word,tag,note\n1,Oh,UH,a\n1,",",",",b\n2,No,UH,\n',
              'sentence,word,tag,note\n1,Oh,UH,a\n1,",","X,Y",b\n2,No,UH,\n'),
    ("a.jsonl", '{"id": 7, "words":["A", ","], "tags":["DT", ","]}\n',
                '{"id": 7, "words":["A", ","], "tags":["DT", "X,Y"]}\n'),
    ("a.mrg", "(S (NP (DT A) (NN NN)) (. .))\n", "(S (NP (DT A) (X,Y NN)) (. .))\n"),
    ("a.conllu", TREEBANK, TREEBANK.replace("DET", "X,Y")),
])  # fmt: skip
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_one_changed_tag_is_all_that_differs(tmp_path, name, before, after, encoding):
    corpus = read(tmp_path, name, before, encoding).with_token_tags([1], ["X,Y"])
    assert output_of(corpus, SAME).data == after.encode(encoding)


def test_the_parts_of_a_treebank_make_up_the_whole(tmp_path):
    corpus = read(tmp_path, "a.conllu", TREEBANK).edited(tagmap.rename(["INTJ"], "X"))
    parts = [output_of(corpus.take([1, 0]).take([n]), "conllu").data.decode() for n in (1, 0)]
    assert parts == [FIRST, BROKEN + LAST.replace("INTJ", "X")]


def test_a_table_keeps_its_header_and_columns(tmp_path):
    corpus = read(tmp_path, "a.csv", "sentence;word;tag;note\n1;Oh;UH;a\n1;no;DT;b\n2;Go;VB;c\n2;on;RP;d\n")
    assert output_of(corpus.take([1]), SAME).data == b"sentence;word;tag;note\n2;Go;VB;c\n2;on;RP;d\n"
    as_tsv = output_of(corpus, "tsv")
    assert as_tsv.data == (tmp_path / "a.csv").read_bytes().replace(b";", b"\t") and not as_tsv.losses
    assert output_of(corpus, "slash").losses[0] == "the column note"


def test_losses_are_named_before_writing(tmp_path):
    corpus = read(tmp_path, "a.conllu", TREEBANK)
    assert output_of(corpus, "slash").losses == (
        "the columns lemma, xpos, feats, head, deprel, deps, misc",
        "2 comments",
        "1 multiword token",
        "1 empty node",
        "1 sentence set aside",
    )
    with warnings.catch_warnings(action="error"), pytest.raises(StudioWarning):
        save_corpus(corpus, tmp_path / "a.txt")
    assert not (tmp_path / "a.txt").exists()
    assert not output_of(read(tmp_path, "b.txt", "It/PRP is/VBZ\n"), "conllu").losses


def test_several_files_stay_apart_in_a_zip(tmp_path):
    (tmp_path / "a-train.conllu").write_bytes(FIRST.rstrip().encode())
    (tmp_path / "a-test.conllu").write_bytes(LAST.encode())
    corpus = read_corpus(tmp_path / "a-train.conllu", tmp_path / "a-test.conllu").with_token_tags([3], ["X"])
    last = LAST.replace("INTJ", "X")
    assert output_of(corpus, "conllu").data.decode() == FIRST + last
    assert output_of(corpus.take([1, 0]), "conllu").data.decode() == last + FIRST
    assert list(replacements(corpus, {})) == [str(tmp_path / "a-test.conllu")]
    save_corpus(corpus, tmp_path / "a.zip")
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert [archive.read(name).decode() for name in archive.namelist()] == [FIRST.rstrip(), last]


@pytest.mark.parametrize(
    "heading", ["", "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS NER\n"]
)
@pytest.mark.parametrize("column", ["Case", "case", "feats:Case"])
def test_one_feature_is_the_tag_column(tmp_path, column, heading):
    corpus = read(tmp_path, "a.conllu", heading + FIRST, tag_column=column)
    assert corpus.taggings() == [["none", "Dat", "none"]]
    changed = corpus.with_token_tags([0, 1, 2], ["Acc", "none", "Nom"])
    expected = FIRST.replace("APPR\t_", "APPR\tCase=Acc").replace("Case=Dat|", "")
    assert output_of(changed, "conllu").data.decode() == heading + expected.replace("Inan|", "Inan|Case=Nom|")
    with pytest.raises(StudioError, match="feats:Gender"):
        read_corpus(tmp_path / "a.conllu", tag_column="feats:Csae")


@pytest.mark.parametrize("name", ["de_gsd-ud-dev.conllu", "he_htb-ud-dev.conllu"])
def test_a_public_treebank_comes_back(public, name):
    corpus = public(name, "xpos")
    original = Path(corpus.report.sources[0].name).read_bytes()
    halves = [corpus.take(range(100)), corpus.take(range(100, len(corpus)))]
    assert b"".join(output_of(half, "conllu").data for half in halves) == original


@pytest.mark.parametrize("to", ["conllu", "jsonl"])
def test_one_unwritable_word_far_down_a_corpus_is_found(to):
    words = [["a", f"word{n}"] for n in range(600)]
    tags = [["DT", "NN"]] * 600
    assert read_text(corpus_text(Corpus.from_sentences(words, tags), to)).sentences() == words
    words[550] = ["a", "bad\0word"]
    with pytest.raises(StudioError, match="would read back differently"):
        corpus_text(Corpus.from_sentences(words, tags), to)
