"""Labelling in place and from the queue."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QApplication

from hmmstudio import read_corpus
from hmmstudio.gui.shell.corpus_saver import WITH_GUESSES
from hmmstudio.workspace.views import ConfusionView, LabelView, SentencesView

Key = Qt.Key
KILLED_MIDWAY = """
import json, os, sys
from PySide6.QtTest import QTest
from hmmstudio.gui.shell.application import application, keep_responsive
from hmmstudio.gui.shell.window import Window
from tests.gui.conftest import User
from tests.gui.test_labelling import answer_questions, start_labelling
application(); window = Window(); keep_responsive(window); window.show(); window.activateWindow()
user = User(QTest, window)
start_labelling(user, sys.argv[1])
answers = answer_questions(user, 12)
while window.keeper.recovery.timer.isActive() or window.controller.jobs.is_running():
    QTest.qWait(10)
print(json.dumps(answers), flush=True)
os._exit(9)
"""


def gold():
    """Sentences that the rules cut as the sample does."""
    sample = read_corpus("example:sample")
    plain = [
        n for n, words in enumerate(sample.sentences()) if "".join(words[:-1]).isalpha() and words[-1] == "."
    ]
    return sample.take(plain[:120])


@pytest.fixture
def raw_text(file):
    return file("raw.txt", "".join(" ".join(words[:-1]) + ".\n" for words in gold().sentences()))


def keys(user, text="", key=Key.Key_Return, *modifiers):
    """To whatever has the keyboard, without waiting for the work that they start."""
    for letter in text:
        user.qtbot.keyClicks(QApplication.focusWidget(), letter)
    user.qtbot.keyClick(QApplication.focusWidget(), key, *modifiers)


def start_labelling(user, path):
    user.open(path)
    user.press(user.window, Key.Key_L, Qt.KeyboardModifier.ControlModifier)
    keys(user)
    user.wait()


def answer_questions(user, count):
    tokens, tags, answers = user.stage.corpus.queue.tokens, gold().tags.values(), []
    for done in range(count):
        position = tokens.cursor_position
        keys(user, tags[position].lower())
        answers.append([position, tags[position]])
        if done % 6 == 5:
            user.wait()
    return answers


def labels_of(corpus):
    return sorted([position, tag] for position, tag in enumerate(corpus.tags.values()) if tag != "_")


def test_the_whole_loop_by_keyboard_survives_a_kill_and_exports_valid_conllu(
    user, raw_text, tmp_path, validate_conllu
):
    root = Path(__file__).parents[2]
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
    killed = subprocess.run(
        [sys.executable, "-c", KILLED_MIDWAY, raw_text],
        capture_output=True,
        text=True,
        cwd=root,
        env=environment,
    )
    assert killed.returncode == 9, killed.stderr
    answers = json.loads(killed.stdout)

    recovery = user.window.keeper.recovery
    recovery.offer_orphan()
    user.click(recovery.offer.remedies[0])
    assert labels_of(user.workspace.dataset.corpus) == sorted(answers)
    user.press(user.window, Key.Key_L, Qt.KeyboardModifier.ControlModifier)
    answers += answer_questions(user, 24)
    queue = user.stage.corpus.queue
    assert user.workspace.model.kind == "crf" and "_" not in user.workspace.model.tags
    assert "random check" in queue.progress.text() and queue.curves.charts is not None

    user.command("Save the corpus…")
    user.pick_file(tmp_path / "out.conllu", WITH_GUESSES)
    assert labels_of(read_corpus(tmp_path / "out.conllu")) == sorted(answers)
    assert (tmp_path / "out.conllu").read_text("utf-8").count("Guessed=Yes") == gold().tokens - len(answers)
    validate_conllu((tmp_path / "out.conllu").read_text("utf-8"))


def test_a_check_hides_its_guess_and_is_never_trained_on(user, raw_text):
    start_labelling(user, raw_text)
    tokens = user.stage.corpus.queue.tokens
    answer_questions(user, 5)
    user.wait()
    assert (
        tokens.questions[tokens.row].check is not None
        and tokens.bar.marked is None
        and not user.explained.startswith("P(")
    )
    answer_questions(user, 1)
    user.wait()
    assert user.workspace.dataset.corpus.labelled_tokens == 6
    assert user.workspace.named_model.dataset.split.train.is_labelled.sum() == 5
    assert tokens.bar.marked is not None


def test_a_tag_is_changed_in_place_undone_and_saved_back(user, file):
    text = "cats/NOUN sleep/NOUN\ndogs/NOUN bark/VERB\n"
    path = file("mine.txt", text)
    user.open(path)
    tokens = user.stage.corpus.sentences.tokens
    row = tokens.canvas.box_on_screen(0)
    on_tag = QPointF(tokens.figure._row(0).edges[1] + 5, row.bottom() - 12).toPoint()
    user.qtbot.mouseClick(tokens.canvas.viewport(), Qt.MouseButton.LeftButton, pos=on_tag)
    keys(user, "v")
    assert tokens.cursor_position == 2
    keys(user, "plural")
    assert "plural" not in user.workspace.dataset.corpus.tags.labels  # a new tag takes a second Enter
    keys(user)
    assert user.workspace.dataset.corpus.taggings() == [["NOUN", "VERB"], ["plural", "VERB"]]
    keys(user, "", Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    keys(user, "", Key.Key_Escape)
    user.wait()
    assert (
        user.workspace.model.tag(["cats", "sleep"]) == ["NOUN", "VERB"]
        and len(user.workspace.model.tags) == 2
    )
    user.command("Save the corpus…")
    user.pick_file(path.with_name("fixed.txt"))
    assert path.with_name("fixed.txt").read_text("utf-8") == text.replace("sleep/NOUN", "sleep/VERB")


def test_every_match_of_a_search_is_tagged_at_once(user):
    page = user.view(SentencesView(search="race", part="train")).sentences
    matches = page.tokens.figure.length
    page.search.setFocus()
    keys(user)
    keys(user, "sym", Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)
    user.wait()
    dataset = user.workspace.dataset
    pairs = [(word.lower(), tag) for sentence in dataset.split.train for word, tag in sentence]
    assert len(dataset.labels) == matches == pairs.count(("race", "SYM")) > 10


def test_a_mistake_is_corrected_where_it_is_listed(user):
    panel = user.show("evaluate")
    before = panel.scored.evaluation.right.sum()
    gold_tag, predicted, _ = panel.confusion.confusion.worst_pairs()[0]
    user.view(ConfusionView(cell=(gold_tag, predicted)))
    errors = panel.confusion.errors.list
    errors.setFocus()
    keys(user, predicted)
    user.wait()
    assert errors.isVisible()
    keys(user, "", Key.Key_Escape)
    user.wait()
    assert panel.scored.evaluation.right.sum() == before + 1


def test_a_fully_tagged_corpus_lists_its_doubtful_labels(user, file):
    good = "the/DET cat/NOUN sleeps/VERB\na/DET dog/NOUN barks/VERB\n" * 20
    user.open(file("noisy.txt", good + "the/DET dog/VERB sleeps/VERB\n"))
    tokens = user.view(LabelView()).queue.tokens
    assert (tokens.cursor_position, tokens.bar.marked) == (121, "NOUN")
    keys(user)
    assert user.workspace.dataset.corpus.tagging(40) == ["DET", "NOUN", "VERB"]


def test_labels_follow_their_sentences_when_the_file_changes(user, file):
    user.open(file("mine.txt", "cats/N sleep/N\ndogs/N bark/N\n"))
    user.controller.label([1, 3], "V")
    user.open(file("mine.txt", "birds/N sing/V\ncats/N sleep/N\ndogs/N bark/X\n"))
    assert user.workspace.dataset.corpus.taggings() == [["N", "V"], ["N", "V"], ["N", "X"]]


def test_the_cursor_follows_to_another_selected_row(user, file):
    user.open(file("two.txt", "the/DET cat/NOUN sleeps/VERB\na/DET dog/NOUN barks/VERB\n"))
    tokens = user.view(SentencesView()).sentences.tokens
    tokens.put_cursor(0, 2)
    user.press(tokens.canvas, Key.Key_Down)
    keys(user, "noun")
    user.wait()
    assert user.workspace.dataset.corpus.taggings() == [["DET", "NOUN", "VERB"], ["NOUN", "NOUN", "VERB"]]


def test_a_new_text_gets_typed_tags_and_no_other_models_explanation(user, raw_text):
    user.open(raw_text)
    user.view(LabelView())
    user.stage.corpus.queue.take_keyboard()
    keys(user, "N V")
    user.wait()
    assert user.workspace.dataset.tags_on_offer() == ["N", "V"]
    assert not user.window.inspector.isVisible()


def test_evaluate_says_that_a_few_labels_are_no_fair_sample(user, file):
    user.open(file("part.txt", "cats/N sleep/V now/_\n" * 3))
    assert "Only labelled tokens" in user.show("evaluate").notice.message.text()
