import random

import pytest

from hmmstudio.core.corpus.tokeniser import Tokeniser
from hmmstudio.core.errors import StudioError
from hmmstudio.core.segmenting.cuts import CutKind
from hmmstudio.core.segmenting.rules import RuleSegmenter

COUNTS = {"in": 5, "dem": 5, "do": 3, "n't": 3, "-LRB-": 1, "New York": 2, "no": 4, "no.": 1, "-": 3}
RULES = RuleSegmenter(Tokeniser(COUNTS, {"im": "in\tdem"}))
BITS = [*"ab Z.,!?'’\"(-1 \n\r\t\u00a0\u2003\x1c\x85\u0301\u200d\u0344\u0958中の😀\u1100\u1161", "im", "no."]


def test_tokens_keep_their_characters_and_words_are_spelled_for_the_tagger():
    cut = RULES.segment("(Cafe\u0301 im New  York don’t.\n\nYes. No")
    assert cut.forms() == ["(", "Cafe\u0301", "im", "New  York", "do", "n’t", ".", "Yes", ".", "No"]
    assert cut.corpus.sentence(0) == ["-LRB-", "Café", "in", "dem", "New York", "do", "n't", "."]
    assert cut.starts_paragraph.tolist() == [True, True, False]
    assert cut.space_after.tolist()[:3] == [False, True, True]


def test_a_line_break_ends_a_sentence_unless_the_text_is_wrapped():
    text = "One two\nThree four"
    assert len(RULES.segment(text, wrapped=False)) == 2
    assert len(RULES.segment(text, wrapped=True)) == 1
    assert len(RULES.segment("One.\n\nTwo. Three.", one_sentence=True)) == 1


def test_no_character_of_random_text_is_lost():
    rng = random.Random(0)
    for _ in range(1000):
        text = "".join(rng.choices(BITS, k=rng.randrange(14)))
        forms = RULES.segment(text).forms()
        assert "".join("".join(forms).split()) == "".join(text.split())
        assert all(form and form == form.strip() for form in forms)


def test_cuts_can_be_listed_explained_and_pinned():
    text = "Go im 3.5 x"
    kinds = {cut.position: cut.kind for cut in RULES.cuts(text)}
    assert kinds == {2: 2, 4: CutKind.SPLIT, 5: 2, 7: CutKind.NONE, 8: CutKind.NONE, 9: 2}
    assert "several words" in RULES.cuts(text)[1].explain().notes[0]
    pins = {2: CutKind.SENTENCE, 4: CutKind.NONE, 7: CutKind.TOKEN, 9: CutKind.NONE}
    assert RULES.segment(text, pins=pins).corpus.sentences() == [["Go"], ["im", "3", ".5 x"]]
    with pytest.raises(StudioError, match="cannot be cut"):
        RULES.segment(text, pins={3: CutKind.TOKEN})
