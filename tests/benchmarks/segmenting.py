"""From running text to tagged words, beside UDPipe 1. Nothing is tuned on these test sets."""

import io
import tempfile
from pathlib import Path

from udtools import udeval
from ufal import udpipe

import hmmstudio
from hmmstudio.core.corpus.io.base import ReadOptions
from hmmstudio.core.models.tagging import tagged_text
from tests.benchmarks.harness import CORPORA, race, say, seconds

# The training file and the test file. UDPipe trains on these three in a few minutes, and on EWT in far more.
RACED = {
    "German": ("de_gsd-ud-dev.conllu", "de_gsd-ud-test.conllu"),
    "Japanese": ("ja_gsd-ud-dev.conllu", "ja_gsd-ud-test.conllu"),
    "Hebrew": ("he_htb-ud-dev.conllu", "he_htb-ud-test.conllu"),
}
TREEBANKS = {"English": ("en_ewt-ud-train.conllu", "en_ewt-ud-test.conllu"), **RACED}


def running_text(language, gold):
    """The `# text` lines, with a blank line where a paragraph or a document starts."""
    gap = "" if language == "Japanese" else " "
    paragraphs = [[]]
    for line in gold.split("\n"):
        if line.startswith(("# newpar", "# newdoc")):
            paragraphs.append([])
        elif line.startswith("# text = "):
            paragraphs[-1].append(line.removeprefix("# text = "))
    return "\n\n".join(gap.join(sentences) for sentences in paragraphs if sentences) + "\n"


def f1(gold, system):
    def load(text):
        lines = [line.split("\t") for line in text.split("\n")]
        rooted = [[*cells[:6], "0", "root", "_", "_"] if len(cells) == 10 else cells for cells in lines]
        stream = io.StringIO("\n".join(map("\t".join, rooted)))
        return udeval.load_conllu(stream, "", {"multiple_roots_okay": True})

    scores = udeval.evaluate(load(gold), load(system))
    return " / ".join(f"{100 * scores[name].f1:.2f}" for name in ("Words", "Sentences", "UPOS"))


def train_ours(name):
    """Reading is included, so no segmenter is left over from an earlier run."""
    return hmmstudio.train(hmmstudio.read_corpus(CORPORA / name), "crf")


def tag_ours(model, text):
    options = ReadOptions(format="text", encoding="utf-8")
    return "".join(tagged_text(model, io.BytesIO(text.encode()), print, "conllu", options))


def train_udpipe(name, path):
    """With no parser, and 20 tokeniser epochs for the default 100. Both only shorten its time."""
    reader = udpipe.InputFormat.newConlluInputFormat()
    reader.setText((CORPORA / name).read_text("utf-8"))
    sentences = udpipe.Sentences()
    sentence = udpipe.Sentence()
    while reader.nextSentence(sentence):
        sentences.append(sentence)
        sentence = udpipe.Sentence()
    model = udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), "epochs=20", "", "none")
    path.write_bytes(model)


def beside_udpipe(language, name, gold, model):
    text = running_text(language, gold)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.udpipe"
        ours = seconds(lambda: train_ours(name))
        theirs = seconds(lambda: train_udpipe(name, path))
        peer = udpipe.Model.load(str(path))
    say(
        f"{language}: train segmenter and crf",
        f"{ours:.3g} s; UDPipe, 20 epochs {theirs:.3g} s; {theirs / ours:.1f}x",
    )
    pipeline = udpipe.Pipeline(peer, "tokenize", udpipe.Pipeline.DEFAULT, udpipe.Pipeline.NONE, "conllu")
    race(
        f"{language}: text to CoNLL-U",
        lambda: tag_ours(model, text),
        "UDPipe",
        lambda: pipeline.process(text),
    )
    say(f"{language}: UDPipe's words / sentences / UPOS", f1(gold, pipeline.process(text)))


def run():
    for language, (name, test) in TREEBANKS.items():
        gold = (CORPORA / test).read_text("utf-8")
        model = train_ours(name)
        say(f"{language}: words / sentences / UPOS", f1(gold, tag_ours(model, running_text(language, gold))))
        if language in RACED:
            beside_udpipe(language, name, gold, model)
