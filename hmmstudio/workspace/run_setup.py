"""How a Baum-Welch run starts."""

from dataclasses import dataclass, field, replace

import numpy as np

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.dictionary import read_dictionary
from hmmstudio.core.errors import StudioError
from hmmstudio.core.explain.typed import read_sentence
from hmmstudio.core.learning.baum_welch import Training
from hmmstudio.core.models.em_options import EmOptions
from hmmstudio.core.models.tagger import Tagger
from hmmstudio.core.notation import plural
from hmmstudio.workspace.dataset import Dataset
from hmmstudio.workspace.named_model import NamedModel
from hmmstudio.workspace.run import Run
from hmmstudio.workspace.views import NewRun, Start, Text
from hmmstudio.workspace.workspace import Workspace

STARTS: dict[Start, str] = {
    "clusters": "Word clusters",
    "random": "Random numbers",
    "uniform": "Uniform",
    "dictionary": "A tag dictionary",
    "labelled": "Some tagged sentences",
    "model": "The current model",
}
TEXTS: dict[Text, str] = {"corpus": "The corpus, without its tags", "sentence": "The sentence in Decode"}
WITHOUT_LABELS = ("clusters", "random", "uniform")
_NO_TAGS = "This start needs some tags. Tag a few words in Corpus, or open a tagged corpus beside this one."
_DEFAULTS = EmOptions(iterations=30)
_WATCHED = EmOptions(
    states=10, iterations=100, tolerance=1e-4
)  # few states to read, and a curve that ends flat
_SMOOTHING_SHARE = 0.1  # of the text's tokens: what the pseudo-counts of B add up to
_MOST_PSEUDO_COUNT = 0.1
_TOKENS_PER_STATE = 20


@dataclass(frozen=True)
class Setup:
    """What was chosen for a new run."""

    start: Start = "clusters"
    text: Text = "corpus"
    options: EmOptions = field(default=_DEFAULTS)
    tagged: int = 50  # with "labelled": how many of the corpus's sentences keep their tags
    word_list: str | None = None
    beside: Dataset | None = None  # with "labelled": one of the `companions`

    @classmethod
    def suited_to(cls, workspace: Workspace) -> "Setup":
        """The first of those that are worth trying."""
        return cls.worth_trying(workspace)[0]

    @classmethod
    def worth_trying(cls, workspace: Workspace) -> list["Setup"]:
        """A typed-in model learns from rows of its symbols, or else from its own sentence.

        A corpus starts from noise, where most can be seen.
        """
        model = workspace.model
        dataset = workspace.dataset
        if model is not None and (not model.origin.corpus or dataset is None):
            alike = replace(_DEFAULTS, states=len(model.tags), end_state=model.has_end)
            text: Text = "sentence"
            if _is_text_for_the_model(workspace):
                text = "corpus"
            return [cls("model", text), cls("random", text, alike), cls("uniform", text, alike)]
        if dataset is None:
            return [cls("random")]
        options = replace(_WATCHED, states=_states_for(dataset.corpus))
        smoothed = replace(options, pseudo_count=_pseudo_count(dataset.split.train, options.states))
        setups = [cls("random", options=smoothed), cls("clusters", options=options)]
        if dataset.corpus.labelled_tokens:
            setups.append(cls("dictionary", options=options))
        if model is not None and model.is_learnable:
            setups.append(cls("model", options=options))
        return setups

    @classmethod
    def asked_for(cls, wanted: NewRun, workspace: Workspace) -> "Setup":
        """By a lesson or a link."""
        text = wanted.learn_from or cls.suited_to(workspace).text
        return cls(wanted.start, text, replace(_DEFAULTS, **wanted.options), wanted.tagged)

    def run(self, dataset: Dataset | None, named: NamedModel | None, sentence: str) -> Run:
        """With its iteration 0 done. Slow: call it in the background."""
        model = None
        if named is not None:
            model = named.model
        if self.text == "sentence":
            text = _typed_text(model, sentence)
            held_out = None
        elif dataset is None:
            raise StudioError("There is no corpus to learn from. Open one, or pick a lesson.")
        else:
            text = dataset.split.train
            held_out = dataset.split.held_out
        if self.start == "labelled":
            run = self._with_tagged_sentences(text, dataset)
        elif self.start != "model":
            run = Run(self._name(STARTS[self.start]), self._training(text), held_out)
        elif named is None:
            raise StudioError("There is no model to start from.")
        else:
            training = Training(text, self.options, init=model)
            held_out = _with_tags_if_any(held_out, named.dataset)
            run = Run(self._name(f"From {named.name}"), training, held_out, named.iteration)
        run.advance()
        return run

    def _name(self, name: str) -> str:
        if self.start in WITHOUT_LABELS:
            name += f", {self.options.states} states, seed {self.options.seed}"
        if self.options.hard:
            name += ", hard"
        return name

    def _training(self, text: Corpus) -> Training:
        if self.start in WITHOUT_LABELS:
            return Training(text, replace(self.options, start=self.start))
        options = replace(self.options, start="clusters")
        if self.word_list:
            return Training(text, options, dictionary=read_dictionary(self.word_list))
        return Training(text, options, dictionary=text)

    def _tagged_and_raw(self, dataset: Dataset) -> tuple[Dataset, Dataset]:
        if self.beside is None:
            return dataset, dataset
        if dataset.corpus.labelled_tokens:
            return dataset, self.beside
        return self.beside, dataset

    def hides_tags(self, dataset: Dataset | None) -> bool:
        """Whether there is no untagged text, so that a run with tagged sentences makes some by hiding tags."""
        if dataset is None or self.beside is not None or self.text == "sentence":
            return False
        return dataset.split.train.labelled_tokens == dataset.split.train.tokens

    def source_of_tags(self, dataset: Dataset) -> str:
        """Says where a run with tagged sentences gets its tags and its text."""
        tagged, raw = self._tagged_and_raw(dataset)
        if not tagged.split.train.labelled_tokens:
            return _NO_TAGS
        if self.hides_tags(dataset):
            return "The first sentences keep their tags, and the others are the text."
        if self.text == "sentence":
            return f"The tags come from {tagged.name}."
        if tagged is raw:
            return "The text is the sentences that are not wholly tagged yet."
        return f"The tags come from {tagged.name}, and the text from {raw.name}."

    def _with_tagged_sentences(self, typed: Corpus, dataset: Dataset | None) -> Run:
        if dataset is None:
            raise StudioError(_NO_TAGS)
        tagged, raw = self._tagged_and_raw(dataset)
        train = tagged.split.train
        if not train.labelled_tokens:
            raise StudioError(_NO_TAGS)
        labelled = train.labelled_sentences()
        held_out = _with_tags_if_any(raw.split.held_out, tagged)
        if self.text == "sentence":
            text = typed
            held_out = None
        elif self.hides_tags(dataset):
            labelled, text = _some_tags_hidden(train, self.tagged)
        elif tagged is raw:
            unfinished = train.take(np.flatnonzero(train.labels_per_sentence < np.diff(train.offsets)))
            text = replace(unfinished, tag_column=None)  # the tags that it learns from cannot score it
        else:
            text = raw.split.train
        training = Training(text, replace(self.options, start="clusters"), labelled=labelled)
        if held_out is not None and not held_out.labelled_tokens:
            training.notes.append(
                "No tags are held out, so there is no telling whether this run helps or harms."
            )
        return Run(self._name(plural(len(labelled), "tagged sentence")), training, held_out)


def _is_text_for_the_model(workspace: Workspace) -> bool:
    """Whether the corpus is untagged, and all in the model's words. A lesson's model keeps to its sentence."""
    named = workspace.named_model
    dataset = workspace.dataset
    if named is None or dataset is None or workspace.is_lent(named) or dataset.corpus.labelled_tokens:
        return False
    return all(word in named.model.vocabulary.index for word in dataset.corpus.words.labels)


def _states_for(corpus: Corpus) -> int:
    """No more than it has tags or words, or tokens to fill."""
    most = min(_WATCHED.states, len(corpus.words.labels))
    if corpus.tokens and corpus.labelled_tokens == corpus.tokens:
        return max(min(most, len(corpus.tag_counts)), 2)
    return max(min(most, corpus.tokens // _TOKENS_PER_STATE), 2)


def _pseudo_count(text: Corpus, states: int) -> float:
    """Without one, each rare word ends up in a single state, and held-out text gets less and less likely."""
    cells = max(len(text.words.labels), 1) * states
    return float(f"{min(_SMOOTHING_SHARE * text.tokens / cells, _MOST_PSEUDO_COUNT):.1g}")


def companions(workspace: Workspace) -> list[Dataset]:
    """The open corpora that have what the chosen one lacks, tags or raw text. The latest comes first."""
    if workspace.dataset is None:
        return []
    has_tags = bool(workspace.dataset.corpus.labelled_tokens)
    return [each for each in reversed(workspace.datasets) if bool(each.corpus.labelled_tokens) != has_tags]


def _with_tags_if_any(held_out: Corpus | None, tagged: Dataset | None) -> Corpus | None:
    """Raw text cannot show what a run does to accuracy, but the held-out part of the tagged corpus can."""
    if held_out is None or held_out.labelled_tokens or tagged is None:
        return held_out
    if tagged.split.held_out.labelled_tokens:
        return tagged.split.held_out
    return held_out


def _some_tags_hidden(corpus: Corpus, kept: int) -> tuple[Corpus, Corpus]:
    """The first sentences, and the others. If no others would be left, it is half and half."""
    if len(corpus) < 2:
        raise StudioError("There is no text beyond the one tagged sentence. Open a raw text beside it.")
    if kept >= len(corpus):
        kept = len(corpus) // 2
    return corpus.take(range(kept)), corpus.take(range(kept, len(corpus)))


def _typed_text(model: Tagger | None, sentence: str) -> Corpus:
    """The sentence in Decode or, if there is none, the model's own."""
    if model is None:
        sentences = [sentence.split()]
    elif sentence.strip():
        sentences = [read_sentence(model, sentence).words]
    else:
        sentences = [read_sentence(model, line).words for line in model.origin.sentences]
    if not any(sentences):
        raise StudioError("Type a sentence in Decode to learn from, or choose the corpus.")
    return Corpus.from_sentences(sentences, name="the sentence")
