import pytest

from hmmstudio.core.segmenting import boundaries, lexicon
from hmmstudio.core.segmenting.chain import templates_of
from hmmstudio.core.segmenting.wording import cut_in_words


@pytest.mark.parametrize(
    ("written", "values", "phrase"),
    [
        ("l@-1 l@0 l@1", ["研", "究", "生"], "“研” + “究” | “生”"),
        ("l@2 g@0", ["so", "no space"], "| … + “so”, no space here"),
        ("l@-1 k@0", [None, "digit"], "(edge) + digit |"),
        ("b@1 a@0", ["2 pieces", "none"], "a known token starts here (2 pieces), none crosses here"),
        ("b@0", ["none"], "no known token starts one back"),
    ],
)
def test_a_feature_is_worded_from_the_place_of_the_cut(written, values, phrase):
    (template,) = templates_of(written, boundaries._VIEWS)
    assert cut_in_words(template, values) == phrase


def test_no_two_templates_read_alike():
    for templates in (boundaries._TEMPLATES, lexicon.TEMPLATES):
        phrases = {cut_in_words(template, [view for view, _ in template]) for template in templates}
        assert len(phrases) == len(templates)
