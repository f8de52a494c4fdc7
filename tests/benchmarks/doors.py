"""Every job through the window, the command and Python, on a tiny and a large corpus. Prints a Markdown table."""

import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path
from shlex import split
from typing import NamedTuple

import hmmstudio
from hmmstudio.core.corpus.io.saving import output_for
from hmmstudio.core.evaluation.information import perplexity_sheet
from hmmstudio.core.learning.file_tagging import tag_file
from hmmstudio.gui.controller import CHANGES
from hmmstudio.workspace import views, warming
from hmmstudio.workspace.scores import golds_on_offer
from tests.benchmarks.harness import CORPORA, compile_sources, seconds
from tests.benchmarks.window import open_window, wait

TINY_SENTENCES = 30
SENTENCE = "The old man the boats, and I want to race."
EM = {"states": 17, "iterations": 10, "tolerance": 0}


class Job(NamedTuple):
    name: str
    command: str | None
    python: Callable[[], object] | None
    window: Callable[[], object] | None


class Doors:
    """The jobs on `corpus.conllu`, in the current folder. Those in the window build on the ones before."""

    def __init__(self, window):
        self.window = window
        self.corpus = hmmstudio.read_corpus("corpus.conllu")
        self.parts = hmmstudio.split(self.corpus)
        self.model = hmmstudio.train(self.parts.train, "trigram-hmm")
        hmmstudio.save_model(self.model, "trigram.model")
        lines = Path("corpus.conllu").read_text("utf-8").splitlines()
        text = [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]
        Path("text.txt").write_text("\n".join(text), "utf-8")
        self.predicted = [
            list(zip(words, tags, strict=True))
            for words, tags in zip(self.corpus.sentences(), self.model.tag_all(self.corpus), strict=True)
        ]
        hmmstudio.save_corpus(self.predicted, "predicted.conllu")

    def jobs(self):
        return [*self.corpus_jobs(), *self.training_jobs(), *self.model_jobs(), *self.evaluation_jobs()]

    def corpus_jobs(self):
        def read():
            self.window.files.open(["corpus.conllu"])
            wait(self.window, CHANGES)

        def convert():
            output = partial(output_for, self.window.workspace.dataset.corpus, "window.txt")
            self.window.controller.save("window.txt", lambda: output().write("window.txt"))
            wait(self.window)

        yield Job("Read", "info corpus.conllu", partial(hmmstudio.read_corpus, "corpus.conllu"), read)
        yield Job(
            "Train `bigram-hmm` and the segmenter",
            "train corpus.conllu --held-out 0.1 -o out.model",
            lambda: hmmstudio.train(self.fresh_training_part()),
            partial(self.train, "bigram-hmm"),
        )
        yield Job(
            "Convert to word/TAG",
            "convert corpus.conllu --to slash -o out.txt",
            partial(hmmstudio.save_corpus, self.corpus, "python.txt"),
            convert,
        )
        yield Job(
            "Search",
            None,
            partial(hmmstudio.search, self.corpus, "the */ADJ */NOUN"),
            self.showing(views.SentencesView(search="the */ADJ */NOUN")),
        )
        yield Job(
            "Ten Baum-Welch iterations, 17 states",
            "em corpus.conllu --states 17 --iterations 10 --tolerance 0",
            lambda: [step.iteration for step in hmmstudio.baum_welch(self.corpus, **EM)],
            self.showing(views.LearnView(new_run=views.NewRun(start="clusters", options=EM), iteration=10)),
        )
        yield Job(
            "Cross-validate `bigram-hmm`",
            "compare corpus.conllu --model bigram-hmm --folds 5",
            partial(hmmstudio.cross_validate, self.corpus),
            self.showing(views.ExperimentsView(experiment="folds", run=True)),
        )

    def training_jobs(self):
        for kind in ("crf", "trigram-hmm"):
            yield Job(
                f"Train `{kind}`",
                f"train corpus.conllu --held-out 0.1 --model {kind} --no-segmenter -o out.model",
                lambda kind=kind: hmmstudio.train(self.fresh_training_part(), kind, segmenter=False),
                partial(self.train, kind),
            )

    def model_jobs(self):
        def tag():
            self.window.files.tag_text(self.window.workspace.named_model, "text.txt", "window.conllu")
            wait(self.window)

        yield Job(
            "Decode a sentence",
            f"decode trigram.model '{SENTENCE}'",
            lambda: self.model.decode(self.model.tokenise(SENTENCE)).table(),
            self.showing(views.DecodeView(sentence=SENTENCE)),
        )
        yield Job(
            "Show table B",
            "tables trigram.model --table B --top 30",
            lambda: self.model.tables()["emission"](),
            self.showing(views.TableView(table="emission")),
        )
        yield Job(
            "Tag running text, to CoNLL-U",
            "tag trigram.model text.txt --to conllu -o out.conllu",
            partial(tag_file, self.model, "text.txt", "python.conllu"),
            tag,
        )
        yield Job(
            "Suggest labels to check",
            "suggest corpus.conllu --model trigram.model",
            partial(hmmstudio.suggest, self.corpus, self.model),
            self.showing(views.LabelView()),
        )
        yield Job("Set a worksheet", "worksheet trigram.model 'I want it' --top-tags 3", None, None)

    def evaluation_jobs(self):
        def score():
            gold = golds_on_offer([self.window.workspace.dataset])[-2]
            self.window.stage.panels["evaluate"]._score_file(["predicted.conllu"], gold)
            wait(self.window)

        held_out = self.parts.held_out
        yield Job(
            "Evaluate",
            "evaluate trigram.model corpus.conllu --held-out 0.1",
            partial(hmmstudio.evaluate, self.model, held_out),
            self.showing(views.ConfusionView()),
        )
        yield Job(
            "Evaluate from running text",
            "evaluate trigram.model corpus.conllu --held-out 0.1 --from-text",
            partial(hmmstudio.evaluate_from_text, self.model, held_out),
            self.showing(views.FromTextView()),
        )
        yield Job(
            "Compare models",
            "compare corpus.conllu --model bigram-hmm --model trigram-hmm",
            None,
            self.showing(views.CompareView(other="bigram-hmm")),
        )
        yield Job(
            "Perplexity of HMMs and chains",
            "perplexity corpus.conllu",
            partial(perplexity_sheet, self.parts.train, held_out, {"trigram": self.model}),
            self.showing(views.InformationView(view="perplexity")),
        )
        yield Job(
            "Score another tagger's output",
            "score predicted.conllu corpus.conllu",
            partial(hmmstudio.score, self.predicted, self.corpus),
            score,
        )

    def fresh_training_part(self):
        """A copy, since a corpus remembers its counts and its segmenter."""
        return self.parts.train.take(range(len(self.parts.train)))

    def train(self, kind):
        self.window.controller.train(kind, {})
        wait(self.window)
        assert self.window.workspace.model.kind == kind

    def showing(self, view):
        def show():
            self.window.stage.show_view(view)
            wait(self.window)

        return show


def command(line):
    done = subprocess.run([sys.executable, "-m", "hmmstudio", *split(line)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def cell(work):
    if work is None:
        return ""
    return f"{seconds(work):.2f}"


def measure(text):
    """For each job's name, its seconds in the window, the command and Python."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder), open_window() as window:
        Path("corpus.conllu").write_text(text, "utf-8")
        jobs = Doors(window).jobs()
        shown = []
        for job in jobs:
            window.stage.show_view(views.ProblemsView())  # so that no other page redraws meanwhile
            shown.append(cell(job.window))
        assert not window.controller.jobs.failures
        return {
            job.name: [in_window, cell(job.command and partial(command, job.command)), cell(job.python)]
            for job, in_window in zip(jobs, shown, strict=True)
        }


def run():
    compile_sources()
    warming.load_decoder()
    warming.load_the_rest()
    text = (CORPORA / "en_ewt-ud-train.conllu").read_text("utf-8")
    with warnings.catch_warnings(action="ignore", category=hmmstudio.StudioWarning):
        tiny = measure("\n\n".join(text.split("\n\n")[:TINY_SENTENCES]) + "\n\n")
        large = measure(text)
    print("| Seconds | Tiny: window | command | Python | Large: window | command | Python |")
    print("|---" * 7 + "|")
    for name in tiny:
        print("|", " | ".join([name, *tiny[name], *large[name]]), "|")
