import pytest

from tests.cli.running import as_json, run

ROWS = [
    {"word": "The", "lemma": "the", "gold": "DT", "ours": "DT", "theirs": "DT", "chunk": "B-NP"},
    {"word": "dogs", "lemma": "dog", "gold": "NN", "ours": "NN", "theirs": "VB", "chunk": "I-NP"},
    {"word": "race", "lemma": "race", "gold": "VB", "ours": "NN", "theirs": "NN", "chunk": "B-VP"},
    {"word": ".", "lemma": ".", "gold": ".", "ours": ".", "theirs": ".", "chunk": "O"},
]


@pytest.fixture
def table(file):
    def write(columns, header=""):
        sentence = "".join("\t".join(row[name] for name in columns.split()) + "\n" for row in ROWS)
        return file(columns.replace(" ", "-") + ".tsv", header + "\n".join([sentence] * 3))

    return write


@pytest.mark.parametrize("columns", ["word gold ours", "word lemma gold ours", "word theirs gold ours"])
def test_a_file_alone_is_scored_by_its_last_two_columns(table, columns):
    assert as_json("score", table(columns))["accuracy"] == 0.75


def test_a_header_outranks_the_order_of_the_columns(table):
    result = as_json("score", table("word ours gold lemma", "word\tpredicted\tgold\tlemma\n"))
    assert result["accuracy"] == 0.75
    assert result["per_tag"]["VB"]["support"] == 3


@pytest.mark.parametrize(
    "columns", ["word ours", "word gold ours", "word gold ours chunk", "word lemma ours"]
)
def test_the_predictions_are_found_beside_other_columns(table, columns):
    assert as_json("score", table(columns), table("word gold"))["accuracy"] == 0.75


def test_a_file_named_as_its_own_gold_is_not_given_full_marks(table):
    both = table("word gold ours")
    assert as_json("score", both, both, "--tag-column", 2)["accuracy"] == 0.75
    assert "--predicted-column" in run("score", both, both, "--tag-column", 3, status=1).stderr


@pytest.mark.parametrize("columns", ["word ours theirs", "word ours gold"])
def test_a_doubtful_column_is_asked_for(table, columns):
    files = (table(columns), table("word gold"))
    assert "--predicted-column" in run("score", *files, status=1).stderr
    assert as_json("score", *files, "--predicted-column", 2)["accuracy"] == 0.75


def test_a_file_alone_needs_two_columns_of_one_tag_set(table):
    assert "name a gold corpus" in run("score", table("word ours"), status=1).stderr
    assert "--predicted-column" in run("score", table("word gold chunk"), status=1).stderr


def test_full_marks_come_with_a_warning(table):
    result = as_json("score", table("word gold"), table("word gold"))
    assert result["accuracy"] == 1
    assert "same as the gold" in result["warnings"][0]
