"""Files as other taggers, courses and annotation tools write them."""

import json
from pathlib import Path

import pytest

from hmmstudio import StudioError, read_corpus

CASES = Path(__file__).parents[1] / "cases" / "other-tools"
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))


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
