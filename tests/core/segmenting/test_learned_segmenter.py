"""On a made-up language, whose right cuts are known by construction."""

import math
import random

import pytest
from click.testing import CliRunner
from msgspec.structs import replace
from pytest import approx

import hmmstudio
from hmmstudio.cli.train import command as train_command
from hmmstudio.core.segmenting.cuts import CutKind
from hmmstudio.core.segmenting.learning import learn_segmenter
from hmmstudio.core.segmenting.record import SegmenterRecord
from hmmstudio.core.segmenting.spelling import Spellings, joins_of

NOUNS = [a + b + c for a in ("ba", "ko", "lu", "mi", "pe", "su") for b in "dfgnr" for c in ("at", "ok", "ul")]
BITS = [
    *"ab Z.,!'’\"(-1 \n\r\t\u00a0\u2003\x85\u0301\u200d\u0958İ中の😀\u1100\u1161",
    "im",
    "webadat",
    "ta na",
]


def phrase(rng):
    """A token, and its words."""
    noun = rng.choice(NOUNS)
    return rng.choice(
        [
            (noun, [noun]),
            (noun, [noun]),
            ("we" + noun, ["we", noun]),
            (noun + "ix", [noun + "e", "of", "it"]),
            ("im", ["in", "dem"]),
            ("ta na", ["ta na"]),
            ("d'or", ["d'or"]),
        ]
    )


def treebank(sentences):
    rng = random.Random(0)
    lines = []
    for _ in range(sentences):
        tokens = [("So", ["So"]), *(phrase(rng) for _ in range(rng.randint(2, 6)))]
        lines.append(f"# text = {' '.join(form for form, _ in tokens)}.")
        number = 1
        for form, words in [*tokens, (".", ["."])]:
            if len(words) > 1:
                lines.append(f"{number}-{number + len(words) - 1}\t{form}" + "\t_" * 8)
            for word in words:
                lines.append(f"{number}\t{word}\t_\t{'NOUN' if word in NOUNS else 'X'}" + "\t_" * 6)
                number += 1
        lines.append("")
    return "\n".join(lines) + "\n"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("segmenting") / "made-up.conllu"
    path.write_text(treebank(120), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def corpus(path):
    return hmmstudio.read_corpus(path)


@pytest.fixture(scope="module")
def segmenter(corpus):
    return learn_segmenter(corpus)


TEXT = "So wezozok im ta\nna tivulix d’or. So badat.\n\nSo kodok."
SENTENCES = [
    ["So", "we", "zozok", "in", "dem", "ta na", "tivule", "of", "it", "d'or", "."],
    ["So", "badat", "."],
    ["So", "kodok", "."],
]


def test_it_learns_sentences_spaces_inside_words_and_splits_of_new_tokens(segmenter):
    cut = segmenter.segment(TEXT, wrapped=True)
    assert cut.corpus.sentences() == SENTENCES
    assert cut.forms()[:7] == ["So", "wezozok", "im", "ta\nna", "tivulix", "d’or", "."]
    assert cut.starts_paragraph.tolist() == [True, False, True]
    assert len(segmenter.segment(TEXT, one_sentence=True)) == 1
    assert segmenter.words("Im") == ["In", "dem"]


def test_no_character_of_random_text_is_lost_whatever_is_pinned(segmenter, corpus):
    rng = random.Random(0)
    rules = hmmstudio.train(corpus, segmenter=False).segmenter
    for _ in range(60):
        text = "".join(rng.choices(BITS, k=rng.randrange(12)))
        for each in (segmenter, rules):
            places = [cut.position for cut in each.cuts(text)]
            pins = {place: rng.choice(list(CutKind)) for place in places if rng.random() < 0.3}
            cut = each.segment(text, pins=pins)
            assert "".join("".join(cut.forms()).split()) == "".join(text.split())
            assert all(form and form == form.strip() for form in cut.forms())
            assert all(map(str.strip, cut.words.labels))
            ends = {place.position for place in each.cuts(text, pins=pins) if place.kind >= CutKind.TOKEN}
            assert ends == set(cut.stops[:-1].tolist())


def test_every_cut_has_probabilities_that_its_explanation_arrives_at(segmenter):
    cuts = {cut.position: cut for cut in segmenter.cuts("So wezozok im d'or. So")}
    made = {position: cut.kind for position, cut in cuts.items() if cut.kind}
    assert made == {2: 2, 5: CutKind.SPLIT, 10: 2, 12: CutKind.SPLIT, 13: 2, 18: 2, 19: CutKind.SENTENCE}
    for cut in cuts.values():
        assert sum(cut.probabilities.values()) == approx(1)
        explanation = cut.explain()
        assert math.exp(explanation.workings[0].result.value) == approx(cut.probability)
        for working in explanation.workings:
            if working.operation == "sum" and not working.result.is_log:
                assert sum(term.value for term in working.terms) == approx(working.result.value)
    assert any("just “we” up to here" in term.label for term in cuts[5].explain().workings[-1].terms)


def test_pins_move_cuts(segmenter):
    pins = {2: CutKind.SENTENCE, 4: CutKind.NONE, 8: CutKind.SPLIT, 14: CutKind.TOKEN, 17: CutKind.NONE}
    cut = segmenter.segment("So im badat kodok.", pins=pins)
    assert cut.corpus.sentences() == [["So"], ["im", "ba", "dat", "ko", "dok."]]
    assert cut.forms() == ["So", "im", "badat", "ko", "dok."]
    pinned = [each for each in segmenter.cuts("So im badat kodok.", pins=pins) if each.pinned]
    assert {each.position: each.kind for each in pinned} == pins
    assert all(each.probability < 0.5 for each in pinned)


def test_models_of_a_corpus_share_one_segmenter(corpus, segmenter, sample):
    assert hmmstudio.train(corpus, "baseline").segmenter is segmenter
    assert hmmstudio.train(corpus.uncounted()).segmenter is segmenter
    assert hmmstudio.train(sample, segmenter=segmenter).tokenise("im") == ["in", "dem"]
    assert not hmmstudio.train(corpus, segmenter=False).segmenter.is_learned


def test_the_rules_stay_without_enough_running_text(corpus, sample):
    assert learn_segmenter(sample) is None
    assert learn_segmenter(corpus.take(range(20))) is None


def test_the_rules_stay_where_they_do_as_well(tmp_path):
    rows = [
        "# text = So it is.",
        *(f"{n}\t{word}\t_\tX" + "\t_" * 6 for n, word in enumerate(["So", "it", "is", "."], 1)),
    ]
    (tmp_path / "easy.conllu").write_text(("\n".join(rows) + "\n\n") * 70)
    assert learn_segmenter(hmmstudio.read_corpus(tmp_path / "easy.conllu")) is None


def test_the_text_of_a_script_without_spaces_is_its_words_joined():
    rng = random.Random(0)

    def sentence():
        first, second = ("".join(rng.choices("アイウエオカキクケコ", k=4)) for _ in range(2))
        return [first, "の", second, "です", "。"]

    words = [sentence() for _ in range(70)]
    model = hmmstudio.train(hmmstudio.Corpus.from_sentences(words, [list("NPNVS")] * len(words)))
    new = [sentence(), sentence()]
    assert model.segmenter.segment("".join(new[0] + new[1])).corpus.sentences() == new


@pytest.mark.parametrize("flags", [[], ["--no-segmenter"]])
def test_the_command_saves_it_with_the_model(path, tmp_path, flags):
    saved = tmp_path / "made-up.model"
    assert CliRunner().invoke(train_command, [str(path), "-o", str(saved), *flags]).exit_code == 0
    cut = hmmstudio.load_model(saved).segmenter.segment(TEXT, wrapped=True)
    assert (cut.corpus.sentences() == SENTENCES) == (not flags)


def test_a_stored_analysis_must_fit_its_token(segmenter):
    damaged = replace(SegmenterRecord.of(segmenter), splits={"im": [(((9, ("in", "dem")),), 1)]})
    with pytest.raises(hmmstudio.StudioError, match="words for each token"):
        damaged.restored()


@pytest.mark.parametrize(
    ("token", "analysis"),
    [
        ("au", ((2, ("à", "le")),)),
        ("del", ((3, ("de", "el")),)),
        ("don't", ((5, ("do", "n't")),)),
        ("bbayit", ((6, ("b", "h_", "bayit")),)),
        ("andcan't", ((3, ("and",)), (5, ("ca", "n't")))),
    ],
)
def test_joins_give_back_the_words(token, analysis):
    assert Spellings({token: analysis}).analysis(token, joins_of(token, analysis)) == analysis
