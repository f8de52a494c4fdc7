"""The functions of `import hmmstudio`. Each takes its arguments as people have them, and hands them to the core.

Wherever a corpus is wanted, a list of sentences serves too: of (word, tag), of words, or of symbols.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from hmmstudio.core.arrays import Bools
from hmmstudio.core.corpus import search as searching
from hmmstudio.core.corpus import splits, tagmap
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.dictionary import TagDictionary
from hmmstudio.core.corpus.io import reading, saving
from hmmstudio.core.corpus.lists import Sentences, as_corpus
from hmmstudio.core.errors import StudioError
from hmmstudio.core.evaluation import experiments, from_text, information, outputs, scoring
from hmmstudio.core.evaluation.comparison import Trial
from hmmstudio.core.files import PathLike
from hmmstudio.core.learning import baum_welch as learning
from hmmstudio.core.learning import guess_files, guessing, suggestions
from hmmstudio.core.models import registry
from hmmstudio.core.models.hmm.arrays import hmm_from
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.segmenting.segmenter import Segmenter
from hmmstudio.core.storage import models


def _model(value: object, argument: str = "model") -> Tagger:
    if not isinstance(value, Tagger):
        raise StudioError(
            f"{argument} must be a model, from train, hmm or load_model, not a {type(value).__name__}."
        )
    return value


def read_corpus(paths: PathLike | Sequence[PathLike], *more: PathLike, **options: Any) -> Corpus:
    """Read files, folders, archives or an example as one corpus.

    The options are those of the commands: format, encoding, word_column, tag_column, separator, strict, merge.

    >>> len(read_corpus("example:sample", tag_column="xpos"))
    673
    """
    return reading.read_corpus(paths, *more, **options)


def save_corpus(corpus: Sentences, path: PathLike) -> None:
    """Save a corpus in the format of the path's extension. A StudioWarning names what that cannot hold.

    >>> save_corpus([[("cats", "NOUN"), ("sleep", "VERB")]], "cats.conllu")
    """
    saving.save_corpus(as_corpus(corpus), path)


def read_map(path: PathLike) -> tagmap.TagEdit:
    """Read a file with an old tag and a new one on each line, for `corpus.edited`.

    >>> _ = open("short.map", "w").write("NOUN N")
    >>> "N" in read_corpus("example:sample").edited(read_map("short.map")).tag_counts
    True
    """
    return tagmap.read_map(path)


def split(corpus: Sentences, held_out: float = 0.1, seed: int = 0, role: str | None = None) -> splits.Split:
    """Hold out this share of the sentences, drawn with this seed.

    Files that are called train, dev and test keep their roles; `role` then picks the held-out one.

    >>> parts = split(read_corpus("example:sample"), held_out=0.2)
    >>> len(parts.train), len(parts.held_out)
    (538, 135)
    """
    return splits.split(as_corpus(corpus), held_out, seed, role)


def search(corpus: Sentences, pattern: str, match_case: bool = False) -> searching.Matches:
    """Find a pattern of terms: `word`, `TAG` or `word/TAG`, with `*` for anything.

    >>> search([[("to", "TO"), ("race", "VB")]], "*/VB").positions.tolist()
    [1]
    """
    return searching.search(as_corpus(corpus), pattern, match_case)


def train(
    corpus: Sentences,
    kind: str = registry.DEFAULT_KIND,
    seed: int = 0,
    raw_text: Sentences | Iterable[Corpus] | None = None,
    *,
    segmenter: bool | Segmenter = True,
    **options: Any,
) -> Tagger:
    """Train a tagger: baseline, bigram-hmm, trigram-hmm, maxent, memm or crf.

    A tag of None is not given yet; such words, and those of `raw_text`, help the stronger kinds. With
    `segmenter=False`, the model does not learn to cut running text. The options are the flags of `hmmstudio train`.

    >>> model = train([[("cats", "N"), ("sleep", "V")], [("dogs", "N"), ("bark", "V")]], "bigram-hmm")
    >>> model.tag(["dogs", "sleep"])
    ['N', 'V']
    """
    return registry.train(as_corpus(corpus), kind, seed, _texts(raw_text), segmenter=segmenter, **options)


def _texts(raw_text: Any) -> list[Corpus]:
    if raw_text is None:
        return []
    if isinstance(raw_text, list | tuple) and all(isinstance(each, Corpus) for each in raw_text):
        return list(raw_text)
    return [as_corpus(raw_text, "raw_text")]


def hmm(
    start: Any,
    transitions: Any,
    emissions: Any,
    states: Sequence[object] | None = None,
    symbols: Sequence[object] | None = None,
    end: Any = None,
) -> Tagger:
    """Make an HMM from arrays, with a row for each state, or from dicts by name. `model.parameters()` gives them back.

    With arrays, `states` and `symbols` name the rows and columns; by default they are "0", "1" and so on.
    `end` is each state's probability of stopping.

    >>> model = hmm({"H": 0.8, "C": 0.2}, [[0.6, 0.4], [0.5, 0.5]], [[0.2, 0.4, 0.4], [0.5, 0.4, 0.1]], symbols=[1, 2, 3])
    >>> model.tag([3, 1, 3])
    ['H', 'C', 'H']
    """
    return hmm_from(start, transitions, emissions, states, symbols, end)


def baum_welch(
    corpus: Sentences,
    *,
    init: Tagger | None = None,
    dictionary: Sentences | TagDictionary | None = None,
    labelled: Sentences | None = None,
    **options: Any,
) -> Iterator[learning.Step]:
    """Learn an HMM from words alone: yields the first model as iteration 0, then a step for each iteration.

    Start from `states` new states, from the model `init`, or from a `dictionary` of each word's tags. `labelled`
    sentences are counted along with the text. The other options are the flags of `hmmstudio em`: start, iterations,
    tolerance, seed, end_state, hard, pseudo_count, freeze.

    >>> *_, last = baum_welch([[3, 1, 3], [2, 2, 1]], states=2, start="random", iterations=3, tolerance=0)
    >>> last.iteration, last.model.parameters().B.shape
    (3, (2, 3))
    """
    start: dict[str, Any] = {"dictionary": dictionary}
    if init is not None:
        start["init"] = _model(init, "init")
    if dictionary is not None and not isinstance(dictionary, Mapping):
        start["dictionary"] = as_corpus(dictionary, "dictionary")
    if labelled is not None:
        start["labelled"] = as_corpus(labelled, "labelled")
    return learning.baum_welch(as_corpus(corpus), **start, **options)


def evaluate(model: Tagger, corpus: Sentences) -> scoring.Evaluation:
    """Tag the corpus's words and score the result: accuracy, unknown_accuracy, per_tag, confusion, span_f1.

    >>> evaluate(load_model("example:race"), [[("to", "TO"), ("race", "NN")]]).accuracy
    0.5
    """
    return scoring.evaluate(_model(model), as_corpus(corpus))


def evaluate_from_text(model: Tagger, corpus: Sentences) -> from_text.TextEvaluation:
    """Let the model cut the corpus's running text as well as tag it: word_f1, sentence_f1 and tag_f1.

    >>> parts = split(read_corpus("example:chinese"))
    >>> evaluate_from_text(train(parts.train), parts.held_out).word_f1 > 0.8
    True
    """
    return from_text.evaluate_from_text(_model(model), as_corpus(corpus))


def score(predicted: Sentences, gold: Sentences) -> scoring.Evaluation:
    """Score another tagger's output. If it cut the text into other words, the two are aligned by their characters.

    >>> score([[("cats", "N"), ("sleep", "N")]], [[("cats", "N"), ("sleep", "V")]]).accuracy
    0.5
    """
    return outputs.score(as_corpus(predicted, "predicted"), as_corpus(gold, "gold"))


def cross_validate(
    corpus: Sentences, kind: str = registry.DEFAULT_KIND, folds: int = 5, seed: int = 0, **options: Any
) -> Trial:
    """Train a kind of model anew for each fold, with the options of `train`, and score it there.

    >>> trial = cross_validate(read_corpus("example:sample"), "baseline", folds=3)
    >>> low, high = trial.interval()
    >>> low < trial.accuracy_on() < high
    True
    """
    return experiments.cross_validate(as_corpus(corpus), kind, folds, seed, **options)


def perplexity(model: information.LanguageModel, text: Sentences) -> information.Perplexity:
    """How surprised an HMM is by a text, per word: cross_entropy in bits, and perplexity.

    >>> round(perplexity(hmm([1], [[1]], [[0.5, 0.5]], symbols="HT"), [["H", "T", "T"]]).perplexity, 6)
    2.0
    """
    if not hasattr(model, "vocabulary"):
        _model(model)
    return information.perplexity(model, as_corpus(text, "text"))


def suggest(
    corpus: Sentences,
    model: Tagger | None = None,
    count: int = 100,
    seed: int = 0,
    among: Bools | None = None,
) -> list[suggestions.Suggestion]:
    """The `count` tokens most worth labelling or, in a fully tagged corpus, the labels that are likeliest wrong.

    Each has a sentence, a position, a word, a tag and a probability. Before the first label, `model` is None.
    `among` has a flag for each sentence that may be asked about.

    >>> [token.word for token in suggest([["the", "cat"], ["the", "dog"]], count=1)]
    ['the']
    """
    if model is not None:
        _model(model)
    return suggestions.suggest(as_corpus(corpus), model, count, seed, among)


def guesses(model: Tagger, corpus: Sentences) -> guessing.Guesses:
    """The model's tag for every token, around those that are given, with its probability.

    >>> guesses(load_model("example:race"), [[("to", "TO"), ("race", None)]]).tags.values()
    ['TO', 'VB']
    """
    return guessing.guesses(_model(model), as_corpus(corpus))


def save_with_guesses(corpus: Sentences, model: Tagger, path: PathLike) -> None:
    """Save as CoNLL-U, with the model's tag for each token that has none, marked `Guessed=Yes` in MISC.

    >>> save_with_guesses([[("to", "TO"), ("race", None)]], load_model("example:race"), "race.conllu")
    >>> read_corpus("race.conllu").labelled_tokens
    1
    """
    guess_files.save_with_guesses(as_corpus(corpus), _model(model), path)


def save_model(model: Tagger, path: PathLike, text: bool = False) -> None:
    """Save a model. With `text`, a small HMM is saved as readable tables.

    >>> save_model(load_model("example:race"), "race.model")
    """
    models.save_model(_model(model), path, text)


def load_model(path: PathLike) -> Tagger:
    """Open a saved model, a model typed as text, or `example:NAME`.

    >>> load_model("example:race").tag("I want to race".split())
    ['PPSS', 'VB', 'TO', 'VB']
    """
    return models.load_model(path)
