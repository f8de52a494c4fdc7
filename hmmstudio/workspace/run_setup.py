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
    "random": "Random",
    "uniform": "Uniform",
    "dictionary": "A tag dictionary",
    "labelled": "Some tagged sentences",
    "model": "The current model",
}
TEXTS: dict[Text, str] = {"corpus": "The corpus, without its tags", "sentence": "The sentence in Decode"}
WITHOUT_LABELS = ("clusters", "random", "uniform")
_NO_TAGS = "This start needs some tags. Tag a few words in Corpus, or open a tagged corpus beside this one."
_DEFAULTS = EmOptions(iterations=30)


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
        """A typed-in model learns from its own sentence; otherwise the corpus is clustered."""
        model = workspace.model
        dataset = workspace.dataset
        if model is not None and (not model.origin.corpus or dataset is None):
            return cls("model", "sentence")
        if dataset is None or not dataset.corpus.labelled_tokens:
            return cls()
        return cls(options=replace(_DEFAULTS, states=min(len(dataset.corpus.tag_counts), _DEFAULTS.states)))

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
