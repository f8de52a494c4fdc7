"""The bigram HMM: counted from a corpus, learned by Baum-Welch, or typed in.

Its numbers and its lattice are in `tables.py`. This class joins them to the other modules of the folder.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar, Self

from hmmstudio.core.arrays import Floats, Ints
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.explanation import Explanation, ShowEntry, Term
from hmmstudio.core.models.diagram import Diagram
from hmmstudio.core.models.editing import LabelledCell, TextForm
from hmmstudio.core.models.em_options import EmOptions
from hmmstudio.core.models.hmm import diagnoses, editing, explanations, fitting, pictures, watching
from hmmstudio.core.models.hmm.reestimation import HmmLearner
from hmmstudio.core.models.hmm.tables import HmmTables
from hmmstudio.core.models.hmm.transitions import previous_in_row
from hmmstudio.core.models.learnable import Diagnosis, Excerpt, Learner, Parameter
from hmmstudio.core.models.origin import Origin
from hmmstudio.core.models.parameters import Parameters
from hmmstudio.core.models.sampling import TaggedSentence
from hmmstudio.core.models.step import PathStep
from hmmstudio.core.models.structure import StepNotation, Structure
from hmmstudio.core.models.vocabulary import Vocabulary
from hmmstudio.core.table import UNKNOWN, Table


@dataclass(frozen=True, eq=False, repr=False)
class Hmm(HmmTables):
    """Each tag depends on the tag before it, and each word on its tag."""

    kind: ClassVar[str] = "bigram-hmm"
    structure = Structure(
        "P(tags, words) = Π P(tag | previous tag) × P(word | tag)",
        into_tag=(("tag", -1),),
        into_word=(("tag", 0),),
        step=StepNotation("P(j | start) × P(w₁ | j)", "P(j | i) × P(wₜ | j)", "P(j | i) × P(wₜ₊₁ | j)"),
    )
    generative: ClassVar[bool] = True

    # Explaining and showing

    def step_terms(self, step: PathStep) -> list[Term]:
        return explanations.step_terms(self, step)

    def explain_entry(self, table: str, row: int, column: int) -> Explanation:
        if table.startswith("transition"):
            return explanations.explain_transition(self, previous_in_row(row, len(self.tags)), column)
        return explanations.explain_emission(self, self.vocabulary.word_in_row(row), column)

    def diagram(self, focus: int = 0) -> Diagram:
        return pictures.diagram(self, focus)

    def sample(self, sentences: int = 10, seed: int = 0) -> list[TaggedSentence]:
        return pictures.sample(self, sentences, seed)

    def parameters(self) -> Parameters:
        size = len(self.tags)
        a = self.transitions.probabilities
        b = self.tables()["emission"]()
        symbols = tuple(b.row_labels)
        end = None
        if self.has_end:
            end = a[:size, size].copy()
        return Parameters(
            start=a[size, :size].copy(),
            A=Table.of(
                "A: P(to | from)", ("from", "to"), self.tags, self.tags, a[:size, :size], "probability"
            ),
            B=Table.of(
                "B: P(symbol | state)", ("state", "symbol"), self.tags, symbols, b.dense().T, "probability"
            ),
            end=end,
            states=self.tags,
            symbols=symbols,
        )

    # Editing

    @property
    def end_is_optional(self) -> bool:
        return True

    def with_cells(self, table: str, rows: Ints, columns: Ints, values: Floats) -> Self:
        return editing.with_cells(self, table, rows, columns, values)

    def normalised(self, table: str) -> Self:
        return editing.normalised_table(self, table)

    def padded(self, tags: tuple[str, ...], vocabulary: Vocabulary) -> Self:
        return editing.padded(self, tags, vocabulary)

    def keeping(self, states: Ints, words: Ints) -> Self:
        return editing.keeping(self, states, words)

    def with_end_state(self, wanted: bool) -> Self:
        """A new end state starts with zeros."""
        return editing.with_end_state(self, wanted)

    def making_room(self, table: str, cells: list[LabelledCell]) -> tuple[Self, list[LabelledCell]]:
        if table == "emission":
            return editing.room_in_b(self, cells)
        return editing.room_in_a(self, cells)

    def text_form(self) -> TextForm:
        return editing.text_form(self)

    # Baum-Welch

    def learner(self, text: Corpus, origin: Origin, options: EmOptions, labelled: Corpus | None) -> Learner:
        return HmmLearner(text, self, origin, options, labelled)

    def summing_to_at_most_one(self) -> Self:
        return fitting.summing_to_at_most_one(self)

    def covering(self, text: Corpus, labelled: Corpus | None, keep_other_words: bool) -> Self:
        vocabulary = fitting.run_vocabulary(text, self, labelled)
        return fitting.with_unseen_words(self, vocabulary, keep_other_words)

    def words_with_every_tag(self, text: Corpus) -> int:
        if self.emissions.floor.any() or self.emissions.weights.is_full:
            return len(text.words.labels)
        return len(self.vocabulary.unseen(text.words.labels))

    @property
    def fate_of_unseen_words(self) -> str:
        rescaled = "and B is rescaled to sum to 1 with them"
        if self.guesses:
            return f"their scores are guessed from their spelling, {rescaled}"
        if self.emissions.unknown.any():
            return f"they get its probability for unknown words, {rescaled}"
        return super().fate_of_unseen_words

    def diagnoses(self, is_first: bool = False) -> list[Diagnosis]:
        return diagnoses.diagnose(self, is_first)

    def perturbed(self, seed: int = 0) -> Self:
        return diagnoses.perturbed(self, seed)

    def step_parameters(self, previous: int, word: str | None, tag: int) -> list[Parameter]:
        transition = Parameter(previous, None, tag)
        if word is not None:
            return [transition, Parameter(None, word, tag)]
        if self.has_end:
            return [transition]
        return []

    def parameter_at(self, entry: ShowEntry) -> Parameter:
        if entry.table == "transition":
            return Parameter(previous_in_row(entry.row, len(self.tags)), None, entry.column)
        return Parameter(None, (*self.vocabulary.words, UNKNOWN)[entry.row], entry.column)

    def word_weights(self) -> Iterator[Floats]:
        table = self.tables()["emission"]()
        for state in range(len(self.tags)):
            yield table.column(state)[: len(self.vocabulary)]

    def held_out_measure(self, text: Corpus) -> Callable[[HmmTables], float]:
        return watching.HeldOut(text, len(self.tags)).log_likelihood

    def excerpt_tables(self, excerpt: Excerpt) -> dict[str, Table]:
        return watching.excerpt_tables(self, excerpt)

    def excerpt_probabilities(self, excerpt: Excerpt) -> tuple[Floats, ...]:
        return watching.excerpt_probabilities(self, excerpt)

    def excerpt_counts(self, excerpt: Excerpt, freeze: str) -> tuple[Floats, ...]:
        return watching.excerpt_counts(self, excerpt, freeze)

    @property
    def nbytes(self) -> int:
        return 32 * len(self.tags) ** 2 + self.emissions.weights.values.nbytes
