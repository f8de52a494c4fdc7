"""How a Baum-Welch run starts."""

from dataclasses import dataclass, field, replace

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.corpus.dictionary import read_dictionary
from hmmstudio.core.errors import StudioError
from hmmstudio.core.explain.typed import read_sentence
from hmmstudio.core.learning.baum_welch import Training
from hmmstudio.core.models.em_options import EmOptions
from hmmstudio.core.models.tagger import Tagger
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
_DEFAULTS = EmOptions(iterations=30)


@dataclass(frozen=True)
class Setup:
    start: Start = "clusters"
    text: Text = "corpus"
    options: EmOptions = field(default=_DEFAULTS)
    tagged: int = 50  # with "labelled": how many of the corpus's sentences keep their tags
    word_list: str | None = None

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
        if self.start != "model":
            run = Run(self._name(STARTS[self.start]), self._training(text, dataset), held_out)
        elif named is None:
            raise StudioError("There is no model to start from.")
        else:
            training = Training(text, self.options, init=model)
            run = Run(self._name(f"From {named.name}"), training, held_out, named.iteration)
        run.advance()
        return run

    def _name(self, name: str) -> str:
        if self.start in WITHOUT_LABELS:
            name += f", {self.options.states} states, seed {self.options.seed}"
        if self.options.hard:
            name += ", hard"
        return name

    def _training(self, text: Corpus, dataset: Dataset | None) -> Training:
        if self.start in WITHOUT_LABELS:
            return Training(text, replace(self.options, start=self.start))
        options = replace(self.options, start="clusters")
        if self.start == "dictionary" and self.word_list:
            return Training(text, options, dictionary=read_dictionary(self.word_list))
        if self.start == "dictionary":
            return Training(text, options, dictionary=text)
        if dataset is None or (self.text == "corpus" and self.tagged >= len(text)):
            raise StudioError("This start needs a tagged corpus with more sentences than keep their tags.")
        labelled = dataset.split.train.take(range(min(self.tagged, len(dataset.split.train))))
        if self.text == "corpus":
            text = text.take(range(self.tagged, len(text)))
        return Training(text, options, labelled=labelled)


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
