"""The trigram HMM. Its numbers and its lattice are in `tables.py`."""

from dataclasses import dataclass
from typing import ClassVar

from hmmstudio.core.explanation import Explanation, Term
from hmmstudio.core.models.step import PathStep
from hmmstudio.core.models.structure import Structure
from hmmstudio.core.models.trigram import context_explanations, explanations
from hmmstudio.core.models.trigram.tables import TrigramTables


@dataclass(frozen=True, eq=False, repr=False)
class TrigramHmm(TrigramTables):
    """A tag depends on the two before it, and rare words lean on their spelling."""

    kind: ClassVar[str] = "trigram-hmm"
    structure = Structure(
        "Π P(tag | two tags, previous word) × P(word | tag, previous tag)",
        into_tag=(("tag", -2), ("tag", -1), ("word", -1)),
        into_word=(("tag", -1), ("tag", 0)),
    )
    generative: ClassVar[bool] = True

    def step_terms(self, step: PathStep) -> list[Term]:
        """The transition, the lift from the previous word if there is one, and the emission."""
        terms = [explanations.transition_term(self, step)]
        lift = context_explanations.previous_word_term(self, step)
        if lift is not None:
            terms.append(lift)
        if not step.is_end:
            emission = explanations.emission_term(self, step)
            terms.append(context_explanations.after_previous_tag(self, step, emission))
        return terms

    def explain_entry(self, table: str, row: int, column: int) -> Explanation:
        if table.startswith("transition"):
            history, previous = divmod(int(self.contexts[row]), len(self.tags) + 1)
            return explanations.explain_transition(self, history, previous, column)
        explanation = self.bigram_hmm.explain_entry(table.replace("bigram", "transition"), row, column)
        return explanations.from_bigrams(explanation)
