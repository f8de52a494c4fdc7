import contextlib
import gzip
import io
import json
import unicodedata
import zipfile
from pathlib import Path

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from hmmstudio import Corpus, StudioError, StudioWarning, read_corpus, split, train
from hmmstudio.core.corpus import limits
from hmmstudio.core.corpus.io import entries, reading
from hmmstudio.core.corpus.io.reading import read_text
from hmmstudio.core.corpus.io.selection import SeveralCorpora
from hmmstudio.core.corpus.io.writing import WRITERS, corpus_text

CASES = Path(__file__).parents[1] / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))
TWO = [[("Otters", "NNS"), ("float", "VBP"), (".", ".")], [("Rain", "NN"), ("stopped", "VBD"), (".", ".")]]
SLASHED = "Otters/NNS float/VBP ./.\nRain/NN stopped/VBD ./.\n"
RESAVED = {
    "as it is": None,
    "CRLF and a BOM": lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "old Mac line ends": lambda text: text.replace("\n", "\r").encode(),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
    "trailing spaces": lambda text: (text.replace("\n", "  \n") + "\n\n").encode(),
    "gzipped": lambda text: gzip.compress(text.encode()),
}


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


@pytest.mark.parametrize("form", RESAVED)
@pytest.mark.parametrize("name", EXPECTED)
def test_files_as_people_save_them(file, name, form):
    expected, path = EXPECTED[name], CASES / name
    if RESAVED[form]:
        encoding = "cp1252" if "cp1252" in name else "utf-16" if "utf16" in name else "utf-8-sig"
        path = file(name, RESAVED[form](path.read_text(encoding=encoding)))
    if expected.get("refused"):
        with pytest.raises(StudioError, match="empty"):
            read_corpus(path)
        return
    corpus = read_corpus(path)
    assert corpus.is_tagged != bool(expected.get("untagged"))
    assert [problem.line for problem in corpus.report.problems] == (
        [expected["problem_line"]] if "problem_line" in expected else []
    )
    if "problem_line" in expected:
        assert len(corpus) == 2
        with pytest.raises(StudioError, match=f"line {expected['problem_line']}"):
            read_corpus(path, strict=True)
    elif "sentences" in expected:
        assert [[list(pair) for pair in sentence] for sentence in corpus] == expected["sentences"]


@pytest.mark.parametrize("text", [
    "Otters/NNS\nfloat/VBP\n./.\nRain/NN\nstopped/VBD\n./.\n",
    "Otters NNS\nfloat VBP\n. .\nRain NN\nstopped VBD\n. .\n",
    "Otters\tNNS\t2\nfloat\tVBP\t0\n.\t.\t2\n\nRain\tNN\t2\nstopped\tVBD\t0\n.\t.\t2\n",
    "NNS\tOtters\nVBP\tfloat\n.\t.\n\nNN\tRain\nVBD\tstopped\n.\t.\n",
    "# sent_id = 1\nOtters   NNS\nfloat\tVBP\n.  .\n\n# a comment here\nRain NN\nstopped VBD\n. .\n",
    "My notes\n\nPOS;Token;Sentence ID\nNNS;Otters;a\n;;\nVBP;float;a\n.;.;a\nNN;Rain;b\nVBD;stopped;b\n.;.;b\n",
    "sentence,word,tag\n1,Otters,NNS\n１,float,VBP\n1,.,.\n2,Rain,NN\n2,stopped,VBD\n2,.,.\n",
    "1,Otters,NNS\n1,float,VBP\n1,.,.\n2,Rain,NN\n2,stopped,VBD\n2,.,.\n",
    '"word"\t"tag"\n"Otters"\t"NNS"\n"float"\t"VBP"\n"."\t"."\n\n"Rain"\t"NN"\n"stopped"\t"VBD"\n"."\t"."\n',
    "Otters\tNNS\n\nfloat\tVBP\n\n.\t.\n\n\n\nRain\tNN\n\nstopped\tVBD\n\n.\t.\n",
    '{"id": 1, "tokens": ["Otters", "float", "."], "pos": ["NNS", "VBP", "."]}\n\n{"tokens": ["Rain", "stopped", "."], "pos": ["NN", "VBD", "."]}',
    "(S (NP (NNS Otters otter)) (VBP float float) (. . .))\n(S (NN Rain rain) (VBD stopped stop) (. . .))",
    "(S\n(NP\n(NNS Otters))\n(VP (VBP float))\n(. .))\n(S\n(NP (NN Rain))\n(VP (VBD stopped))\n(. .))",
    "<s> Otters/NNS\nfloat/VBP ./. </s> <s> Rain/NN stopped/VBD ./. </s>",
    "".join(f"{n}\t{word}\t_\t{tag}\t{tag}\t_\t0\tdep\t_\t_\n" for sentence in TWO for n, (word, tag) in enumerate(sentence, 1)),
])  # fmt: skip
def test_many_layouts_of_one_corpus(text):
    corpus = read_text(text)
    assert list(corpus) == TWO and not corpus.report.problems


@pytest.mark.parametrize(
    "text",
    [
        "I want to race",
        "I am here\nYou are there\nWe ran off\n",
        "See and/or ask. It is 3/4 done, OK?\n",
        "Yes, I do\nNo, I do not\n",
        "The word and the tag are both here.\n",
    ],
)
def test_prose_is_not_taken_for_a_table(text):
    assert not read_text(text).is_tagged


def test_wrapped_prose_is_cut_at_sentences_not_at_lines():
    text = 'It rained. Dr. Amsel said "go\nhome." We left the old\nshed at 3.30 p.m. and\nran.\n\nA title\n'
    assert [" ".join(words) for words in read_text(text).sentences()] == [
        "It rained .",
        'Dr. Amsel said " go home . "',
        "We left the old shed at 3.30 p.m. and ran .",
        "A title",
    ]


def test_a_workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "notes.xlsx") as book:
        book.add_worksheet("About").write(0, 0, "Collected in spring")
        sheet = book.add_worksheet("Data")
        for number, row in enumerate(
            [
                ["Week 3"],
                [],
                ["Sentence", "TAG", "Word"],
                [1, "NUM", 12],
                [None, "X", "a b"],
                [],
                [2, "SYM", "null"],
                [2, None, "bare"],
                [3, "X", '"'],
            ]
        ):
            sheet.write_row(number, 0, row)
    corpus = read_corpus(tmp_path / "notes.xlsx")
    assert list(corpus) == [[("12", "NUM"), ("a b", "X")], [('"', "X")]]
    assert (corpus.report.format, [problem.line for problem in corpus.report.problems]) == ("xlsx", [8])


def test_every_guess_can_be_overridden(file):
    assert read_corpus(CASES / "conll2003.txt", tag_column=2).tagging(0)[0] == "NNP"
    assert read_corpus(CASES / "kaggle_sentence_id.csv", tag_column="pos").tagging(0)[0] == "NNP"
    assert (
        read_corpus(CASES / "ranges_empty_nodes.conllu", tag_column="XPOS", word_column="lemma").sentence(0)[
            0
        ]
        == "owl"
    )
    assert not read_corpus(CASES / "utf8_bom.txt", format="text").is_tagged
    russian = file("ru.txt", "кот/N спит/V\n".encode("cp1251"))
    with pytest.raises(StudioError, match="--encoding cp1251"):
        read_corpus(russian)
    assert read_corpus(russian, encoding="cp1251").sentence(0) == ["кот", "спит"]
    with pytest.raises(StudioError, match=r"no column 'lemma'; there are: POS \(3\), Tag \(4\)"):
        read_corpus(CASES / "kaggle_sentence_id.csv", tag_column="lemma")


def test_containers_leave_out_and_list_what_is_not_data(file):
    files = {
        "c/README.md": "# Hello",
        "c/a.txt": SLASHED,
        "c/b.txt.gz": gzip.compress(SLASHED.encode()),
        "c/about.txt": "These were tagged in May.",
        "c/x.bin": b"\0\1\2",
    }
    saved = [file(name, content) for name, content in files.items()]
    for path in (file("c.zip", zipped(files)), saved[0].parent):
        corpus = read_corpus(path)
        assert list(corpus) == TWO * 2
        assert sorted(Path(name).name for name in corpus.report.left_out) == [
            "README.md",
            "about.txt",
            "x.bin",
        ]


def test_several_corpora_need_a_choice(file):
    path = file("all.zip", zipped({"tagged/a.txt": SLASHED, "trees/a.mrg": "(S (NN Rain) (VBD fell))"}))
    with pytest.raises(SeveralCorpora) as refusal:
        read_corpus(path)
    assert [len(read_corpus(choice)) for choice in refusal.value.choices] == [2, 1]
    assert len(read_corpus(path, merge=True)) == 3


def test_train_and_test_files_keep_their_roles(file):
    paths = file("xx-train.txt", SLASHED), file("xx-test.txt", "Secret/JJ words/NNS\n")
    corpus = read_corpus(paths)
    assert split(corpus).held_out.sentences() == [["Secret", "words"]]
    with pytest.warns(StudioWarning, match="Only train is used"):
        assert "Secret" not in train(corpus).vocabulary.words
    assert "Secret" in train(read_corpus(paths, merge=True)).vocabulary.words


def test_the_split_is_seeded(sample):
    one, same, other = split(sample), split(sample), split(sample, seed=1)
    assert one.held_out.sentences() == same.held_out.sentences() != other.held_out.sentences()
    assert len(one.held_out) == round(len(sample) / 10)
    assert sorted(one.train.sentences() + one.held_out.sentences()) == sorted(sample.sentences())


@pytest.mark.parametrize("content, message", [
    (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
    (zipped({"a.txt": SLASHED})[:-30], "damaged"),
    (gzip.compress(SLASHED.encode())[:-6], "damaged"),
    ("a/X b c/Y\nd/X e f/Y\ng/X h/Y\n", 'line 1: the token "b" has no tag.*2 of 3'),
    ("(" * 5000 + "(A b)" + ")" * 5000, "nested at most"),
    ("x" * 20_000, "at most 10,000 characters"),
    ("word\ttag\n" + "".join(f"w\tT{n}\n" for n in range(limits.MAX_TAGS + 1)), "4,001 different tags"),
], ids=range(7))  # fmt: skip
def test_refusals_name_their_cause(file, content, message):
    with pytest.raises(StudioError, match=message):
        read_corpus(file("bad", content))


def test_the_size_limit_holds_after_decompression(file, monkeypatch):
    for module in (entries, reading):
        monkeypatch.setattr(module, "MAX_BYTES", 50_000)
    big = SLASHED * 2000
    for name, content in {
        "a.txt": big,
        "a.gz": gzip.compress(big.encode()),
        "a.zip": zipped({"a.txt": big}),
    }.items():
        with pytest.raises(StudioError, match="after decompression"):
            read_corpus(file(name, content))


PIECES = [
    *'/_\t\n\n ,;"()[]#|\\<>{}:=.',
    "NN",
    "word",
    "tag",
    "sentence",
    "1",
    "2",
    "1-2",
    "é",
    "\r",
    "\u2028",
    "<s>",
    "</s>",
    '{"words":',
    "\t_" * 8,
    "²",
]


@settings(max_examples=500)
@given(
    st.binary(max_size=60) | st.lists(st.sampled_from(PIECES), max_size=40).map("".join).map(str.encode),
    st.sampled_from([None, None, "conllu", "slash", "columns", "csv", "trees", "jsonl", "text"]),
)
def test_any_bytes_give_a_corpus_or_a_clear_error(tmp_path_factory, data, format):
    path = tmp_path_factory.getbasetemp() / "any"
    path.write_bytes(data)
    with contextlib.suppress(StudioError):
        corpus = read_corpus(path, format=format)
        assert all(corpus.sentences()) and all(corpus.words.labels)
        assert not corpus.is_tagged or all(corpus.tags.labels)


AWKWARD = st.sampled_from(
    [
        "#",
        "_",
        '"',
        "|",
        "[",
        "]",
        "<s>",
        "null",
        "=SUM",
        "a b",
        "1/2",
        "10\u00a0000",
        "क्\u200dष",
        "word",
        "tag",
        "7",
        ".",
        ",",
        "(",
        "NN",
        "x\\/y",
        "-DOCSTART-",
    ]
)


@settings(max_examples=200)
@given(
    st.lists(st.lists(st.tuples(AWKWARD, AWKWARD), min_size=1, max_size=4), min_size=1, max_size=3),
    st.sampled_from(list(WRITERS)),
)
def test_what_is_written_reads_back_the_same_or_is_refused(sentences, format):
    corpus = Corpus.from_sentences(
        *([[pair[side] for pair in sentence] for sentence in sentences] for side in (0, 1))
    )
    try:
        text = corpus_text(corpus, format)
    except StudioError as error:
        assert "read back differently" in str(error)
        assert format == "slash" or (format == "conllu" and "_" in corpus.tags.labels)
    else:
        read = [[(word, tag or "_") for word, tag in sentence] for sentence in read_text(text)]
        assert read == sentences


@pytest.mark.parametrize("name, column, counts", [
    ("en_ewt-ud-train.conllu", None, (12_544, 204_577, 17)),
    ("en_ewt-ud-train.conllu", "xpos", (12_544, 204_577, 49)),
    ("de_gsd-ud-dev.conllu", "xpos", (799, 12_480, 49)),
    ("hi_pud-ud-test.conllu", "xpos", (1_000, 23_829, 52)),
    ("brown.zip", None, (57_340, 1_161_192, 472)),
    ("conll2000.zip/conll2000/train.txt", 2, (8_936, 211_727, 44)),
    ("treebank.zip/treebank/combined", None, (3_914, 94_084, 45)),
])  # fmt: skip
def test_published_counts(public, name, column, counts):
    corpus = public(name, column)
    assert (len(corpus), corpus.tokens, len(corpus.tags.labels)) == counts


def test_the_awkward_public_corpora(public):
    assert len(public("brown.zip").words.labels) == 56_057
    assert public("treebank.zip/treebank/tagged").tokens == 94_200
    assert not public("treebank.zip/treebank/raw").is_tagged
    hindi = public("indian.zip/indian/hindi.pos")
    assert (len(hindi) + hindi.report.set_aside, len(hindi.report.problems)) == (540, 27)
    with pytest.raises(SeveralCorpora, match=r"marathi\.pos"):
        public("indian.zip")


@pytest.mark.parametrize("width", [14, 20, 27, 33, 60])
@pytest.mark.parametrize("comma", ["、", ","])
@pytest.mark.parametrize("gap", ["", " "])
def test_wrapped_prose_without_spaces_is_plain_text(tmp_path, width, comma, gap):
    sentences = [
        "朝は雨で、風も強く、寒かった。",
        "猫は窓のそばで眠っている。",
        "駅まで歩いて、パンと、牛乳を買った。",
    ]
    prose = gap.join(sentences * 8).replace("、", comma)
    path = tmp_path / "prose.txt"
    path.write_text("\n".join(prose[at : at + width] for at in range(0, len(prose), width)), encoding="utf-8")
    assert read_corpus(path).report.sources[0].format == "text"


@pytest.mark.parametrize(
    ("sentence", "tags"),
    [
        ({"words": ["Otters", "float"], "tags": ["NNS", None]}, ["NNS", "_"]),
        ({"words": ["Otters", "float"], "tags": None}, ["_", "_"]),
        ([["Otters", None], ["float", "VBP"]], ["_", "VBP"]),
        ([{"word": "Otters", "tag": "NNS"}, {"word": "float", "tag": None}], ["NNS", "_"]),
    ],
)
def test_a_null_tag_is_not_tagged_yet(tmp_path, sentence, tags):
    path = tmp_path / "partly.jsonl"
    path.write_text(f"{json.dumps(sentence)}\n" * 2)
    assert read_corpus(path).tags.values() == tags * 2


def test_a_null_word_is_missing(tmp_path):
    path = tmp_path / "broken.jsonl"
    path.write_text('{"words": ["Otters", null], "tags": ["NNS", "VBP"]}\n')
    with pytest.raises(StudioError, match="line 1: the word is missing"):
        read_corpus(path)
