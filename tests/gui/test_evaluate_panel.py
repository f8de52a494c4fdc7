import numpy as np
import openpyxl
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from hmmstudio import save_corpus
from hmmstudio.workspace.views import InformationView


def page(user, name):
    panel = user.show("evaluate")
    user.click(panel.pages.tabs.buttons[name])
    return panel.pages.current


def test_from_a_confusion_cell_to_a_sentence_to_its_lattice_and_export(user, tmp_path):
    confusion = page(user, "confusion")
    gold, predicted, count = confusion.confusion.worst_pairs()[0]
    user.click_item(confusion.matrix, tuple(map(confusion.confusion.labels.index, (gold, predicted))))
    errors = confusion.errors.list
    assert errors.figure.length == count and user.explained.startswith(
        f"gold {gold}, tagged {predicted}\n{count}"
    )
    user.click_item(errors, 0, double=True)
    result = user.stage.decode.lattice.result
    assert (gold, predicted) in zip(
        result.listed["gold"].tags, result.decoding.tags, strict=True
    ) and "gold" in result.drawn
    user.click(user.window.back)
    assert errors.isVisible()
    user.choose(user.stage.evaluate.export, "Save the confusion matrix as a table")
    user.pick_file(tmp_path / "m.xlsx")
    assert openpyxl.load_workbook(tmp_path / "m.xlsx").active["B2"].value == confusion.confusion.counts[0, 0]
    user.choose(user.stage.evaluate.export, "Copy the confusion matrix as a table")
    corner = "gold tag \\ predicted tag (Confusion matrix, as counts)"
    assert QApplication.clipboard().text().startswith(f"{corner}\tNOUN")
    user.choose(user.stage.evaluate.export, "Copy the per-tag scores as a picture")
    assert QApplication.clipboard().image().pixelColor(0, 0).name() == "#ffffff"


def test_mistakes(user):
    mistakes = page(user, "mistakes")
    user.click(mistakes.merge)
    assert "Retraining gives" in mistakes.notice.message.text()
    user.click(mistakes.lists.buttons["all"])
    mistakes.surest.click()
    user.wait()
    sure = mistakes._confidence.of_tags(mistakes.scored.evaluation.predicted)[
        mistakes.errors.list.figure.matches
    ]
    assert len(sure) > 10 and (np.diff(sure) <= 0).all()
    user.click(mistakes.lists.buttons["curve"])
    assert mistakes.curves.charts.charts[0].lines[0].x[-1] > 90


def test_comparing_every_kind(user):
    compare = page(user, "compare")
    user.click(compare.train_rest)
    assert len(compare.table.sheet.rows) == 6
    compare.table.selectRow(1)
    user.wait()
    assert "unlikely to be chance" in compare.verdict.text() and compare.disagreements.list.figure.length > 10
    user.click_item(compare.disagreements.list, 0, double=True)
    assert user.stage.decode.second.result.decoding.tags != user.stage.decode.lattice.result.decoding.tags


def test_experiments_and_information(user):
    experiments = page(user, "experiments")
    for name, rows in (("folds", 6), ("curve", 7), ("sweep", 3)):
        user.click(experiments.experiment.buttons[name])
        user.click(experiments.start)
        assert len(experiments.table.sheet.rows) == rows
    information = page(user, "information")
    user.type(information.sentence, "the race")
    assert list(information.canvas.figure.labels) == ["the", "race", "(end)"]
    for state in (
        {"view": "entropy"},
        {"view": "perplexity"},
        *({"view": "chain", "show": each} for each in ("table", "diagram", "samples")),
    ):
        information.restore(InformationView(**state))
        user.wait()
        assert information.exports() and not information.notice.isVisible()


def test_scoring_a_file_and_saving_a_report(user, tmp_path):
    panel = user.show("evaluate")
    user.choose(panel.export, "Save a report")
    user.pick_file(tmp_path / "r.html")
    report = (tmp_path / "r.html").read_text("utf-8")
    assert (
        panel.headlines.figures[0].text() in report
        and "seed 0" in report
        and report.count("data:image/png") == 2
    )
    save_corpus(user.workspace.dataset.split.held_out, tmp_path / "perfect.conllu")
    user.window.actions_by_name["Score another tagger's output…"].trigger()
    user.pick_file(tmp_path / "perfect.conllu")
    user.click(user.dialog.confirm)
    assert panel.headlines.figures[0].text() == "100.00%"


def test_from_text_gives_three_figures_and_opens_an_error_in_decode(user, file):
    user.open(file("c.txt", "We/PRON race/VERB\nThey/PRON run/VERB ./PUNCT\n" * 30))
    user.command("Train a model…")
    user.click(user.dialog.confirm)
    from_text = page(user, "from-text")
    headlines = user.stage.evaluate.headlines
    assert [each.text() for each in headlines.captions[:3]] == ["word F1", "sentence F1", "tag F1"]
    assert headlines.figures[0].text() == "100.00%" != headlines.figures[1].text()
    from_text.table.selectRow(0)
    user.press(from_text.table, Qt.Key.Key_Return)
    assert user.stage.decode.isVisible() and user.stage.decode.sentence.text().startswith("We race ")


def test_a_file_with_other_tokens_is_scored_by_its_characters(user, file):
    user.open(file("gold.txt", "We/PRON do/AUX n't/PART race/VERB\n"))
    user.stage.evaluate.ask_gold([str(file("other.txt", "We/PRON don't/AUX race/VERB\n"))])
    user.click(user.dialog.confirm)
    panel = user.stage.evaluate
    assert panel.headlines.figures[0].text() == "57.14%"
    assert panel.from_text.isVisible() and panel.from_text.table.sheet.rows[0][1:3] == ("do | n't", "don't")


def test_tagging_a_doubtful_text_asks_how_to_read_it(user, file, tmp_path):
    source = file("notes.txt", "<p>I want to race</p>\n")
    user.window.files.tag_text(user.workspace.named_model, str(source), str(tmp_path / "out.conllu"))
    user.wait()
    assert not (tmp_path / "out.conllu").exists()
    user.dialog.preview.picks[0].click()
    user.click(user.dialog.confirm)
    assert "# text = <p>I want to race</p>" in (tmp_path / "out.conllu").read_text("utf-8")
