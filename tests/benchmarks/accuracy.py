"""Default options, on the test sets. Nothing is tuned on these."""

import hmmstudio
from tests.benchmarks.harness import corpus, say
from tests.benchmarks.taggers import brown_split


def with_raw_text():
    whole = corpus("en_ewt-ud-train.conllu", "upos")
    few = whole.take(range(0, len(whole), 125))
    test = corpus("en_ewt-ud-test.conllu", "upos")
    for kind in ("trigram-hmm", "maxent", "memm", "crf"):
        models = [hmmstudio.train(few, kind, raw_text=raw, segmenter=False) for raw in (None, whole)]
        alone, helped = (100 * hmmstudio.evaluate(model, test).accuracy for model in models)
        say(f"{kind} from every 125th sentence of EWT", f"{alone:.2f}; with all as raw text {helped:.2f}")


def run():
    with_raw_text()
    sets = {
        **{
            f"EWT {column.upper()}": (
                corpus("en_ewt-ud-train.conllu", column),
                corpus("en_ewt-ud-test.conllu", column),
            )
            for column in ("upos", "xpos")
        },
        "German": (corpus("de_gsd-ud-dev.conllu"), corpus("de_gsd-ud-test.conllu")),
        "Brown": brown_split(),
    }
    for kind in ("baseline", "bigram-hmm", "trigram-hmm", "maxent", "memm", "crf"):
        scores = {
            name: hmmstudio.evaluate(hmmstudio.train(train, kind, segmenter=False), test)
            for name, (train, test) in sets.items()
            if name != "Brown" or "hmm" in kind or kind == "crf"
        }
        say(
            kind,
            "; ".join(
                f"{name} {100 * each.accuracy:.2f} ({100 * each.unknown_accuracy:.1f})"
                for name, each in scores.items()
            ),
        )
    chunker = hmmstudio.train(corpus("conll2000.zip/conll2000/train.txt"), "crf", feature_columns=[2])
    say(
        "crf on CoNLL-2000, with POS: span F1",
        f"{100 * hmmstudio.evaluate(chunker, corpus('conll2000.zip/conll2000/test.txt')).span_f1:.2f}",
    )
