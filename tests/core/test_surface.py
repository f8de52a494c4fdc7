import pytest

from hmmstudio.core.corpus.io.reading import read_text
from hmmstudio.core.corpus.surface import surface
from hmmstudio.core.errors import StudioError

TREEBANK = """\
# newdoc id = a
# text = Im  Cafe\u0301.
1-2 Im _ _ _ _ _ _ _ _
1 In in ADP APPR _ 3 case _ _
2 dem der DET ART Case=Dat|Number=Sing 3 det _ _
3 Cafe\u0301 Café NOUN NN Case=Dat 0 root _ SpaceAfter=No
4 . . PUNCT $. _ 3 punct _ _

# newpar
1 Ja ja INTJ ITJ _ 0 root _ SpaceAfter=No
1.1 ist sein AUX _ _ _ _ 0:root _
2 ! ! PUNCT $. _ 1 punct _ SpaceAfter=No

"""


def with_tabs(text):
    lines = text.splitlines(keepends=True)
    return "".join(line if line.startswith("#") else line.replace(" ", "\t") for line in lines)


def test_the_running_text_of_a_treebank():
    second, first = surface(read_text(with_tabs(TREEBANK)).take([1, 0]))
    assert first.text == "Im  Cafe\u0301."
    assert first.tokens == ((0, 2, ("In", "dem")), (4, 9, ("Cafe\u0301",)), (9, 10, (".",)))
    assert (first.starts_document, first.starts_paragraph, first.space_after) == (True, True, True)
    assert (second.text, second.tokens) == ("Ja!", ((0, 2, ("Ja",)), (2, 3, ("!",))))
    assert (second.starts_document, second.starts_paragraph, second.space_after) == (False, True, False)


@pytest.mark.parametrize("text", ["Otters/NNS float/VBP\n", with_tabs("1 Ja ja INTJ _ _ 0 root _ _\n")])
def test_no_text_is_invented(text):
    assert surface(read_text(text)) == [None]


def test_single_tokens_change_their_tags():
    corpus = read_text("Otters/NNS float/VBP\nRain/NN fell/VBD\n")
    changed = corpus.with_token_tags([1, 2], ["NEW", "NNS"])
    assert changed.taggings() == [["NNS", "NEW"], ["NNS", "VBD"]]
    assert sorted(changed.tags.labels) == ["NEW", "NNS", "VBD"]
    assert corpus.tagging(0) == ["NNS", "VBP"]
    for positions, tags in [([4], ["X"]), ([-1], ["X"]), ([0, 1], ["X"]), ([0], [""])]:
        with pytest.raises(StudioError):
            corpus.with_token_tags(positions, tags)
