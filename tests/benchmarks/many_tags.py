"""The CRF with hundreds and thousands of tags."""

import tempfile
import zlib
from functools import partial
from pathlib import Path

import numpy as np

import hmmstudio
from hmmstudio.workspace import warming
from tests.benchmarks.harness import compile_sources, corpus, say, seconds
from tests.benchmarks.scale import measure
from tests.benchmarks.taggers import brown_split

TRAIN = """
from hmmstudio.cli.main import studio
studio(["train", path, "--model", "{kind}", "-o", path + ".model"], standalone_mode=False)
"""
TOKENS = 30_000


def on_brown(folder):
    train, test = brown_split()
    path = Path(folder, "brown.txt")
    hmmstudio.save_corpus(list(train), path)
    trigram = measure("`train` on Brown's 472 tags, trigram-hmm", TRAIN.format(kind="trigram-hmm"), path)
    crf = measure("`train` on Brown's 472 tags, crf", TRAIN.format(kind="crf"), path)
    accuracy = hmmstudio.evaluate(hmmstudio.load_model(f"{path}.model"), test).accuracy
    say("", f"{crf / trigram:.1f}x as long; accuracy {100 * accuracy:.2f}")


def with_finer_tags(text, shades):
    """Each tag is cut into shades by a hash of the word's ending, as case and gender might cut it."""
    return hmmstudio.Corpus.from_sentences(
        text.sentences(),
        [[f"{tag}{zlib.crc32(word[-3:].encode()) % shades}" for word, tag in each] for each in text],
    )


def by_number_of_tags():
    whole = corpus("en_ewt-ud-train.conllu", "xpos")
    text = whole[: int(np.searchsorted(whole.offsets, TOKENS))]
    fewest = None
    for shades in (8, 80, 500):
        finer = with_finer_tags(text, shades)
        tags = len(finer.tags.labels)
        one_pass = partial(hmmstudio.train, finer, "crf", segmenter=False, passes=1)
        if fewest is None:
            one_pass()  # compiles what many tags need
        taken = seconds(one_pass)
        if fewest is None:
            fewest, least = tags, taken
        say(
            f"One pass over {TOKENS:,} tokens with {tags:,} tags",
            f"{taken:.2f} s; {taken / least:.1f}x as long for {tags / fewest:.1f}x the tags",
        )


def run():
    compile_sources()
    warming.load_decoder()
    warming.load_the_rest()
    hmmstudio.train(with_finer_tags(corpus("en_ewt-ud-train.conllu", "xpos")[:200], 35), "crf", passes=1)
    by_number_of_tags()
    with tempfile.TemporaryDirectory() as folder:
        on_brown(folder)
