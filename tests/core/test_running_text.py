"""From running text to CoNLL-U and its scores, held to Universal Dependencies' own scorer and validator."""

import gzip
import io
import json
import random
from itertools import pairwise

import numpy as np
import pytest

import hmmstudio
from hmmstudio.core.corpus.io import streaming
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.corpus.io.saving import Output, output_of
from hmmstudio.core.corpus.records import CorpusRecord
from hmmstudio.core.errors import FileError
from hmmstudio.core.models.tagging import tagged_text
from hmmstudio.core.segmenting import long_text
from hmmstudio.workspace.dataset import Dataset
from tests.cli.running import as_json, run

GOLD = """\
# text = I don't race.
1 I _ PRON PRP _ _ _ _ _
2-3 don't _ _ _ _ _ _ _ _
2 do _ AUX VBP _ _ _ _ _
3 n't _ PART RB _ _ _ _ _
4 race _ VERB VB _ _ _ _ SpaceAfter=No
5 . _ PUNCT . _ _ _ _ _

# text = Im New York
1-2 Im _ _ _ _ _ _ _ _
1 In _ ADP IN _ _ _ _ _
2 dem _ DET DT _ _ _ _ _
3 New~York _ PROPN NNP _ _ _ _ _

"""
BITS = [
    *["I", "race", "don’t", "Im", "New York", "New\nYork", "cafe\u0301", "“", "”", "...", ".", "?", "#", "_"],
    *["日本語", "。", "שלום", "हिन्दी", "👩‍👩‍👧", "\u200b", "\u00ad", "\u0301", "a/b", "|", "\\"],
    *[" "] * 12,
    *["\n", "\n\n", "\r\n", "\t", "\u00a0", "\u3000", "\u2028", "\x85", "\x1c"],
]


@pytest.fixture
def gold(file):
    lines = [line if line[:1] == "#" else line.replace(" ", "\t") for line in GOLD.split("\n")]
    return file("gold.conllu", "\n".join(lines).replace("~", " "))


@pytest.fixture
def model(gold):
    return hmmstudio.train(hmmstudio.read_corpus(gold))


def tagged(model, text, to="conllu", **settings):
    options = ReadOptions(format="text", encoding="utf-8")
    return "".join(tagged_text(model, io.BytesIO(text.encode()), pytest.fail, to, options, **settings))


def rows_of(conllu):
    return [line.split("\t") for line in conllu.split("\n") if "\t" in line]


def rebuilt(conllu):
    pieces = []
    covered = 0
    for place, form, *_, misc in rows_of(conllu):
        if covered:
            covered -= 1
            continue
        if "-" in place:
            first, last = map(int, place.split("-"))
            covered = last - first + 1
        pieces.append(form if "SpaceAfter=No" in misc else form + " ")
    return "".join(pieces)


def udeval_scores(gold, system, column="UPOS"):
    udeval = pytest.importorskip("udtools.udeval", reason="the official scorer is in the peers extra")

    def load(text):
        lines = [line.split("\t") for line in text.split("\n")]
        rooted = [[*cells[:6], "0", "root", "_", "_"] if len(cells) == 10 else cells for cells in lines]
        stream = io.StringIO("\n".join(map("\t".join, rooted)))
        return udeval.load_conllu(stream, "", {"multiple_roots_okay": True})

    scores = udeval.evaluate(load(gold), load(system))
    return [scores[name].f1 for name in ("Words", "Sentences", column)]


def random_cuts(rng, text):
    edges = [0, *sorted(rng.sample(range(1, len(text)), len(text) // 2)), len(text)]
    lines = []
    number = 1
    for start, stop in pairwise(edges):
        words = [text[start:stop]]
        if rng.random() < 0.3:
            words = rng.choices(["a", "A", "b", "ab"], k=rng.randint(2, 3))
            lines.append(f"{number}-{number + len(words) - 1}\t{text[start:stop]}" + "\t_" * 8)
        for word in words:
            lines.append(f"{number}\t{word}\t_\t{rng.choice(['NOUN', 'VERB'])}" + "\t_" * 6)
            number += 1
        if rng.random() < 0.3 or stop == len(text):
            lines.append("")
            number = 1
    return "\n".join(lines) + "\n"


def test_scores_equal_the_official_scorers_on_random_segmentations(file):
    rng = random.Random(0)
    for _ in range(40):
        text = "".join(rng.choices("ab", k=60))
        texts = [random_cuts(rng, text), random_cuts(rng, text)]
        gold, system = (hmmstudio.read_corpus(file(f"{n}.conllu", texts[n])) for n in (0, 1))
        result = hmmstudio.score(system, gold)
        assert [result.word_f1, result.sentence_f1, result.tag_f1] == udeval_scores(*texts)
        assert len(result.errors_sheet().rows) > 0


@pytest.mark.parametrize("treebank", ["de_gsd", "he_htb"])
def test_scores_equal_the_official_scorers_on_treebanks(shared, file, treebank):
    def opening(part):
        text = shared(f"corpora/{treebank}-ud-{part}.conllu").read_text("utf-8")
        return "\n\n".join(text.split("\n\n")[:80]) + "\n\n"

    model = hmmstudio.train(hmmstudio.read_corpus(file("a.conllu", opening("dev"))))
    gold = file("b.conllu", opening("test"))
    result = hmmstudio.evaluate_from_text(model, hmmstudio.read_corpus(gold))
    output = tagged(model, result.alignment.gold.cut.text, wrapped=True)
    official = udeval_scores(opening("test"), output)
    assert [result.word_f1, result.sentence_f1, result.tag_f1] == official
    scored = as_json("score", file("c.conllu", output), gold)
    assert [scored["word_f1"], scored["sentence_f1"], scored["tag_f1"]] == official


def test_errors_are_listed_in_context_and_another_text_is_refused(gold, file):
    other = file("other.txt", "I/PRON don't/AUX race/NOUN ./PUNCT Im/ADP New/PROPN York/PROPN\n")
    result = as_json("score", other, gold)
    assert result["counts"]["word"] == {"right": 3, "found": 7, "gold": 8}
    assert (result["sentence_f1"], result["tag_f1"]) == (0, 4 / 15)
    listed = [(error["error"], error["gold"], error["found"]) for error in result["segmentation_errors"]]
    assert listed[:2] == [("words", "do | n't", "don't"), ("missed end", ". ¶ In | dem", ". | Im")]
    assert "I [don't] race." in run("score", other, gold).stdout
    wrong = file("wrong.txt", "I/PRON don't/AUX run/VERB\n")
    assert "'run' where the gold has 'race'" in run("score", wrong, gold, status=1).stderr.replace('"', "'")


def test_evaluate_from_text(model, gold, tmp_path):
    hmmstudio.save_model(model, tmp_path / "m.model")
    result = as_json("evaluate", tmp_path / "m.model", gold, "--from-text")
    assert (result["word_f1"], result["sentence_f1"], result["tag_f1"]) == (1, 1, 1)


def test_conllu_has_the_users_own_characters(model, gold):
    output = tagged(model, "I don’t race. Im cafe\u0301!\n\nI race")
    assert output.startswith("# newpar\n# sent_id = 1\n# text = I don’t race.\n1\tI\t_\tPRON\t_\t")
    forms = [row[1] for row in rows_of(output)]
    assert forms[:10] == ["I", "don’t", "do", "n’t", "race", ".", "Im", "In", "dem", "cafe\u0301"]
    assert output.count("# newpar") == 2 and "# newpar\n# sent_id = 3\n" in output
    first = model.tag_text("I don’t race. I race.")[0]
    assert first.words == ["I", "do", "n’t", "race", "."]
    assert first.tags == ["PRON", "AUX", "PART", "VERB", "PUNCT"]


def test_other_tags_go_to_xpos_and_read_back(file):
    model = hmmstudio.train(hmmstudio.read_corpus(file("penn.txt", "I/PRP race/VB ./.\n")))
    output = tagged(model, "I race.")
    assert [row[3:5] for row in rows_of(output)] == [["_", "PRP"], ["_", "VB"], ["_", "."]]
    assert hmmstudio.read_corpus(file("out.conllu", output)).taggings() == [["PRP", "VB", "."]]


@pytest.mark.parametrize("wrapped", [False, True])
def test_output_rebuilds_any_text(model, monkeypatch, wrapped):
    monkeypatch.setattr(streaming, "_BLOCK", 37)
    monkeypatch.setattr(long_text, "LONGEST_PART", 60)
    monkeypatch.setattr(long_text, "_LOOKAHEAD", 8)
    rng = random.Random(1)
    for _ in range(40):
        strays = [
            chr(rng.choice([rng.randrange(33, 0xD800), rng.randrange(0x10000, 0x1FB00)])) for _ in range(9)
        ]
        text = "a " + "".join(rng.choices(BITS + strays, k=rng.randrange(120)))
        output = tagged(model, text, wrapped=wrapped)
        assert rebuilt(output).split() == text.split()
        sentences = [line.removeprefix("# text = ") for line in output.splitlines() if line[:6] == "# text"]
        assert "".join("".join(sentences).split()) == "".join(text.split())


def test_a_long_line_is_tagged_in_parts_as_it_is_whole(model, monkeypatch):
    text = "I don’t race. " * 40 + "\n\nI race.\nI race.\n"
    whole = [tagged(model, text, to) for to in ("conllu", "slash")]
    monkeypatch.setattr(streaming, "_BLOCK", 23)
    monkeypatch.setattr(long_text, "LONGEST_PART", 60)
    monkeypatch.setattr(long_text, "_LOOKAHEAD", 8)
    assert [tagged(model, text, to, wrapped=False) for to in ("conllu", "slash")] == whole
    with pytest.raises(FileError, match=r"line 2.*a token may have"):
        tagged(model, "I\n" + "a" * 200, wrapped=False)


def test_a_compressed_text_keeps_its_characters(model, tmp_path):
    (tmp_path / "t.txt.gz").write_bytes(gzip.compress("I don’t race.\n".encode()))
    output = "".join(tagged_text(model, str(tmp_path / "t.txt.gz"), pytest.fail, "conllu"))
    assert output == tagged(model, "I don’t race.\n")


def test_the_validator_misses_only_the_syntax(model, validate_conllu):
    rng = random.Random(2)
    composed = [bit for bit in BITS if "\u0301" not in bit]  # the validator wants NFC
    validate_conllu(tagged(model, "".join(rng.choices(composed, k=600))))


def test_confidence_is_the_posterior_in_every_format(sample_model, gold):
    words = ["I", "want", "to", "race"]
    decoding = sample_model.decode(words)
    expected = decoding.posteriors[np.arange(4), decoding.path]

    def output(to):
        return tagged(sample_model, " ".join(words), to, confidence=True)

    for figures in (
        json.loads(output("jsonl"))["confidence"],
        [row[2] for row in rows_of(output("tsv"))],
        [token.split("/")[2] for token in output("slash").split()],
        [row[9].removeprefix("Confidence=") for row in rows_of(output("conllu"))],
    ):
        assert list(map(float, figures)) == pytest.approx(expected, abs=5e-5)
    race = rows_of(run("tag", "example:sample", gold, "--confidence").stdout)[4]
    assert race[9].startswith("Confidence=") and race[9].endswith("|SpaceAfter=No")


def test_plain_text_opened_as_a_corpus_is_saved_as_it_was_written(model, file):
    text = "I don’t race. Im cafe\u0301!\n\nI race.\n"
    path = str(file("plain.txt", text))
    corpus = Dataset.read([path], ReadOptions(), model=model).corpus
    corpus = corpus.with_token_tags(
        range(corpus.tokens), [tag for tags in model.tag_all(corpus) for tag in tags]
    )
    for each in (corpus, CorpusRecord.of(corpus).restored()):
        assert output_of(each, "conllu") == Output(tagged(model, text).encode())
    assert output_of(corpus.take([2]), "conllu").data.decode() == tagged(model, "I race.")
    assert rebuilt(run("convert", path, "--to", "conllu").stdout).split() == text.split()


def test_a_sentence_without_spaces_is_not_taken_for_a_word_and_its_tag():
    text = "このD/A変換は速い。"
    assert rebuilt(run("tag", "example:sample", "--to", "conllu", stdin=text).stdout).strip() == text
