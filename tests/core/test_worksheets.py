"""Keys are checked as a student would check them: from the printed sheet, by listing every path."""

import math
import re
import shutil
import subprocess
from collections import Counter
from dataclasses import replace
from html import unescape

import numpy as np
import pytest

import hmmstudio
from hmmstudio.core.arrays import SparseRows
from hmmstudio.core.document import Document, Grids, Listing, Paragraph
from hmmstudio.core.errors import StudioError
from hmmstudio.core.explain.worksheets.homework import (
    TITLES,
    Assignment,
    TooLargeError,
    set_homework,
    written_up,
)
from hmmstudio.core.explain.worksheets.posing import pose
from hmmstudio.core.explain.worksheets.variants import variants_of
from hmmstudio.core.explain.worksheets.writing import number
from hmmstudio.core.models.hmm.emissions import Emissions
from hmmstudio.core.models.hmm.model import Hmm
from hmmstudio.core.models.hmm.transitions import Transitions
from hmmstudio.core.models.origin import Origin
from hmmstudio.core.models.vocabulary import Vocabulary
from hmmstudio.core.storage.export.documents import TEXT_WRITERS
from hmmstudio.core.storage.models import load_model
from tests.oracles import hmm_expected_counts, hmm_paths, lattice_paths, random_hmm

WORDS = list("aba")


def plain(text):
    return "".join(span.characters for span in text)


def value(text):
    top, _, bottom = plain(text).replace("×10", "e").replace("−", "-").partition("/")
    return float(top) / float(bottom or 1)


def tables(part):
    """Each filled table by its caption, as {row: {column: number}}."""
    return {
        plain(grid.caption): {plain(label): dict(zip(map(plain, grid.header[1:]), map(value, cells), strict=True)) for label, *cells in grid.rows}
        for block in part.blocks if isinstance(block, Grids) for grid in block.grids if not grid.box
    }  # fmt: skip


def array(part, caption):
    (table,) = [table for name, table in tables(part).items() if name.startswith(caption)]
    return np.array([list(row.values()) for row in table.values()])


def printed_model(sheet):
    a, b = array(sheet, "A: P"), array(sheet, "B: P")
    rows = tables(sheet)["B: P(word | tag)"]
    words, size = tuple(next(iter(rows.values()))), len(b)
    square = np.zeros((size + 1, size + 1))
    square[:, : a.shape[1]] = np.roll(a, -1, axis=0)
    emissions = Emissions.given(SparseRows.from_dense(b.T, b.T > 0))
    transitions = Transitions(square, a.shape[1] > size)
    return Hmm(tuple(rows), Vocabulary(words, np.ones(len(words))), Origin(), transitions, emissions)


def true_cells(model, words, view):
    """(tags, words), from the paths of each prefix, or from those of each suffix after a given tag."""
    a, size = model.transitions.probabilities, len(model.tags)
    cells = np.zeros((size, len(words)))
    for t, tag in np.ndindex(len(words), size):
        if view != "backward":
            paths = hmm_paths(replace(model, transitions=Transitions(a, False)), words[: t + 1])
            cells[tag, t] = {"viterbi": max, "forward": sum}[view](
                p for path, p in paths.items() if path[-1] == tag
            )
        elif t == len(words) - 1:
            cells[tag, t] = a[tag, size] if model.has_end else 1
        else:
            after = replace(model, transitions=Transitions(np.vstack((a[:size], a[tag])), model.has_end))
            cells[tag, t] = sum(hmm_paths(after, words[t + 1 :]).values())
    return cells


def shows(part, caption, truth):
    """To four significant digits."""
    printed = array(part, caption)
    return printed.shape == truth.shape and (abs(printed - truth) <= 5.001e-4 * truth).all()


def check_working(key):
    """Each line's factors give its product, but for the rounding of the earlier cell."""
    for listing in (block for block in key.blocks if isinstance(block, Listing) and len(block.header) == 5):
        for _, _, factors, product, _ in (row for group in listing.groups for row in group):
            numbers = plain(factors).replace("×10", "e").replace("−", "-").split(" × ")
            assert math.prod(float(each) for each in numbers if each) == pytest.approx(
                value(product), rel=1.1e-3, abs=0
            )


@pytest.fixture(scope="module")
def two_hundred():
    """Variants, half with an end state, as (the model that the sheet prints, the key)."""
    problems = []
    for seed, has_end in enumerate((True, False)):
        model = random_hmm(np.random.default_rng(seed), has_end=has_end, size=2)
        problems += variants_of(pose(model.decode(WORDS), [0, 1]), 100, seed)

    def pages(view):
        sheet, key, _ = written_up(problems, Assignment(view, 200))
        assert [part.corner for part in sheet.parts] == [part.corner for part in key.parts]
        assert len({str(tables(part)) for part in sheet.parts}) == 200
        return zip(map(printed_model, sheet.parts), key.parts, strict=True)

    return pages


@pytest.mark.parametrize(("view", "symbol"), [("viterbi", "v"), ("forward", "α"), ("backward", "β")])
def test_trellis_keys_agree_with_enumeration(two_hundred, view, symbol):
    for model, key in two_hundred(view):
        assert shows(key, symbol, true_cells(model, WORDS, view))
        check_working(key)
        paths = hmm_paths(model, WORDS)
        best, second = sorted(paths, key=paths.get, reverse=True)[:2]
        answer = plain(key.blocks[0].text)
        if view != "viterbi":
            assert answer.endswith(f" is {plain(number(sum(paths.values())))}.")
            continue
        assert (
            f"{' → '.join(model.tags[tag] for tag in best)}, with probability {plain(number(paths[best]))}."
            in answer
        )
        assert paths[second] < paths[best] * (1 - 1e-9)
        assert not any(" or " in plain(rows[-1][-1]) for rows in key.blocks[-2].groups)
        a, b = model.transitions.probabilities, model.emissions.rows().dense()
        assert np.allclose(a * 10, np.round(a * 10)) and np.allclose(a.sum(axis=1), 1)
        greedy = [len(model.tags)]
        for word in WORDS:
            greedy.append(np.argmax(a[greedy[-1], :-1] * b[model.vocabulary.index[word]]))
        assert tuple(greedy[1:]) != best


def test_em_keys_agree_with_enumeration(two_hundred):
    for model, key in two_hundred("em"):
        moves, emitted = hmm_expected_counts(model, [WORDS])
        a = np.roll(moves, 1, axis=0)[:, : len(model.tags) + model.has_end]
        b = np.column_stack([emitted[word] for word in model.vocabulary.words])
        for name, counts in (("A", a), ("B", b)):
            assert shows(key, f"{name}: expected", counts)
            assert shows(key, f"{name}: after", counts / counts.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("corpus", ["example:sample", "example:ram-books"])
def test_counting_keys_agree_with_the_printed_sentences(corpus):
    sheet, key, _ = set_homework(hmmstudio.read_corpus(corpus), [], Assignment("counting", 100))
    corpora = set()
    for question, answer in zip(sheet.parts, key.parts, strict=True):
        lines = [
            block.text
            for block in question.blocks
            if isinstance(block, Paragraph) and block.role == "formula"
        ]
        corpora.add(frozenset(lines))
        moves, emitted = Counter(), Counter()
        for line in lines:
            names = [span.characters for span in line if span.style == "name"]
            moves.update(zip(["start", *names[1::2]], [*names[1::2], "end"], strict=True))
            emitted.update(zip(names[1::2], names[::2], strict=True))
        for counts, table in zip((moves, emitted), tables(answer).values(), strict=True):
            totals = Counter(row for row, _ in counts.elements())
            found = {
                (row, column): p
                for row, cells in table.items()
                for column, p in list(cells.items())[:-1]
                if p
            }
            assert found == {(row, column): count / totals[row] for (row, column), count in counts.items()}
    assert len(corpora) == 100


def test_textbook_values():
    janet = set_homework(load_model("example:janet"), "Janet will back the bill".split(), Assignment())
    assert "NNP → MD → VB → DT → NN, with probability 2.014×10−15" in plain(janet.key.parts[0].blocks[0].text)
    (arcs,) = set_homework(load_model("example:ababb"), list("ababb"), Assignment("em")).key.parts
    assert tables(arcs)["Arcs: after the step"]["q"] == {
        "a, q": 0.3623,
        "a, r": 0.06289,
        "b, q": 0.5748,
        "b, r": 0,
    }
    (counts,) = set_homework(
        load_model("example:ram-books"), ["Ram", "got"], Assignment("counting")
    ).key.parts
    assert tables(counts)["A: P(next tag | tag)"]["N"] == {"N": 1 / 5, "V": 2 / 5, "end": 0, "total": 5}


def test_a_trained_model_is_worked_from_its_rounded_numbers(sample_model):
    words = "I want to book".split()
    sheet, key, _ = set_homework(sample_model, words, Assignment("forward"))
    assert shows(key.parts[0], "α", true_cells(printed_model(sheet.parts[0]), words, "forward"))
    assert plain(number(0.15 * 0.823)) == "0.1235"  # as a float, a little under 0.12345


@pytest.mark.parametrize("kind", ["baseline", "trigram-hmm", "maxent", "memm", "crf"])
def test_any_kind_of_model(kind):
    model = hmmstudio.train(
        hmmstudio.Corpus.from_sentences(
            ["a b a".split(), "b a c".split()], ["X Y Y".split(), "X X Y".split()]
        ),
        kind,
    )
    _, key, (problem,) = set_homework(model, WORDS, Assignment("forward"))
    truth = sum(math.exp(score) for _, score, _ in lattice_paths(model.decode(WORDS).lattice))
    assert math.exp(problem.trellis.total) == pytest.approx(
        truth, rel=0.02
    )  # four steps, of three digits each
    check_working(key.parts[0])


@pytest.mark.parametrize("view", TITLES)
def test_no_sheet_holds_its_answers(view):
    """Other numbers in the model change nothing in a sheet's file but the tables that it gives."""
    texts = []
    for seed in (1, 2):
        source = random_hmm(np.random.default_rng(seed), has_end=True, size=2)
        if view == "counting":
            source = hmmstudio.Corpus.from_sentences([list("aaab")], [list({1: "XXXY", 2: "XXYX"}[seed])])
        sheet, key, _ = set_homework(source, WORDS, Assignment(view))
        (part,) = sheet.parts
        assert set(tables(part)) <= {"A: P(next tag | tag)", "B: P(word | tag)"}
        givens = [
            block
            for block in part.blocks
            if (isinstance(block, Grids) and not block.grids[0].box)
            or getattr(block, "role", "") == "formula"
        ]
        assert len(givens) == 1
        rest = Document(
            sheet.title, [replace(part, blocks=[block for block in part.blocks if block not in givens])]
        )
        assert all(
            cell == ()
            for block in part.blocks
            if block not in givens
            for grid in getattr(block, "grids", ())
            for row in grid.rows
            for cell in row[1:]
        )
        texts.append(([write(rest) for write in TEXT_WRITERS.values()], tables(key.parts[0])))
    (sheets, answers), (other_sheets, other_answers) = texts
    assert sheets == other_sheets and answers != other_answers


def test_a_refusal_says_what_would_fit(sample_model):
    for words in (["the", "zorp"], "I want to book that race".split() * 500):
        with pytest.raises(TooLargeError, match=r"does not fit on a page.*would") as refusal:
            set_homework(sample_model, words, Assignment())
        size = refusal.value.size
        assert set_homework(sample_model, words[: size.words], Assignment(top_tags=size.top_tags)).exercises
    with pytest.raises(TooLargeError, match=r"It would, with only the \d likeliest tags"):
        set_homework(sample_model, "I want to book that race".split(), Assignment("counting"))
    with pytest.raises(StudioError, match="at least two words"):
        set_homework(sample_model, ["book"], Assignment(variants=2))
    with pytest.raises(StudioError, match="Counting needs"):
        set_homework(load_model("example:race"), [], Assignment("counting"))


def test_more_variants_leave_the_first_alone_and_a_tie_is_named():
    model = load_model("example:ice-cream")
    few, many = (set_homework(model, list("313"), Assignment(variants=n, seed=7)).sheet for n in (2, 4))
    assert few.parts == many.parts[:2]
    assert "ties with it" in str(set_homework(model, ["2"], Assignment()).key)


MARKUP = ["<b>&amp;", r"\x{%$#", "a_{1}^{2}", "[*|`~", "é--ß"]


def on_words(words, view, variants=0):
    corpus = hmmstudio.Corpus.from_sentences(
        [words, words], [[words[n % 2] for n in range(len(words))], [words[0]] * len(words)]
    )
    source = corpus if view == "counting" else hmmstudio.train(corpus)
    sheet, key, _ = set_homework(source, words, Assignment(view, variants))
    return [*sheet.parts, *key.parts]


def test_users_text_stays_text():
    document = Document("", on_words(MARKUP, "viterbi"))
    assert set(MARKUP) == set(map(unescape, re.findall("<bdi>([^<]*)</bdi>", TEXT_WRITERS["html"](document))))
    assert r"\<b\>\&amp; \\x{%\$# a\_{1}^{2} \[\*\|\`\~" in TEXT_WRITERS["md"](document)


@pytest.mark.parametrize(
    ("engine", "words", "views"),
    [("pdflatex", MARKUP, TITLES), ("xelatex", ["λόγος", "слово", "a_b"], ["viterbi"])],
)
def test_the_latex_compiles(engine, words, views, tmp_path):
    if not (shutil.which(engine) and shutil.which("pdftotext")):
        pytest.skip(f"{engine} or pdftotext is not installed")
    parts = [part for view in views for part in on_words(words, view)]
    (tmp_path / "all.tex").write_text(TEXT_WRITERS["tex"](Document("", parts)), "utf-8")
    run = subprocess.run(
        [engine, "-interaction=nonstopmode", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True
    )
    assert run.returncode == 0 and b"Overfull" not in run.stdout, run.stdout.decode(errors="replace")[-1500:]
    printed = subprocess.run(["pdftotext", "all.pdf", "-"], cwd=tmp_path, capture_output=True).stdout.decode()
    assert [word for word in words if word not in printed] == []
