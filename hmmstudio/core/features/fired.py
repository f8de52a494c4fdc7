"""The features that fired at one token, laid out as a sum of weights."""

from typing import NamedTuple

import numpy as np

from hmmstudio.core.arrays import Floats, Ints, SparseRows
from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.explanation import Term, Working
from hmmstudio.core.features.index import FeatureIndex
from hmmstudio.core.features.vectors import VectorFeatures
from hmmstudio.core.features.weights import log_normaliser
from hmmstudio.core.features.wording import VECTOR_PLACES, usage_in_words

_LISTED = 8


class FiredFeatures(NamedTuple):
    """The features of one token."""

    names: list[str]
    weights: Floats  # (features, tags)

    @classmethod
    def of(cls, index: FeatureIndex, weights: SparseRows, features: Ints) -> "FiredFeatures":
        """`features` has an id for each template, or -1."""
        features = features[features >= 0]
        return cls(list(map(index.in_words, features.tolist())), weights.take(features).dense())

    def with_feature(self, name: str, weights: Floats) -> "FiredFeatures":
        """`weights` is (tags,)."""
        return FiredFeatures([*self.names, name], np.vstack((self.weights, weights)))

    def with_vectors(self, features: VectorFeatures | None, sentence: Corpus, t: int) -> "FiredFeatures":
        """With one more feature for each vector that word t sees. Its weight is vector · weights."""
        if features is None:
            return self
        fired = self
        words = sentence.sentence(0)
        for offset, weights in zip(VECTOR_PLACES, features.by_place(sentence), strict=False):
            if 0 <= t + offset < len(words):
                name = usage_in_words(features.vectors, words[t + offset], offset)
                if name is not None:
                    fired = fired.with_feature(name, weights[t])
        return fired

    def rivals(self, tag: int) -> list[int]:
        """The other tags, the best first."""
        best_first = np.argsort(-self.weights.sum(axis=0), kind="stable")
        return best_first[best_first != tag].tolist()

    def weighed(
        self, tags: tuple[str, ...], tag: int, probability_name: str | None, rival: int | None = None
    ) -> tuple[Term, tuple[Working, ...]]:
        """A tag's score or, given a name for it, its probability; with the working.

        The last working sets the tag against `rival`, or else against the best of the others.
        """
        scores = self.weights.sum(axis=0)
        own = Term.score(f"score({tags[tag]})", scores[tag])
        title = f"The features' weights for {tags[tag]}"
        workings = [Working("exp", largest_terms(self.names, self.weights[:, tag]), own, title)]
        result = own
        if probability_name is not None:
            total = Term.score("log Z: log Σ exp score, over all tags", log_normaliser(scores[None])[0, 0])
            result = Term.log(probability_name, own.value - total.value)
            workings.append(Working("ratio", (own, total), result, "Normalised"))
        if rival is not None:
            workings.append(self._against(tags, tag, rival))
        elif len(tags) > 1:
            workings.append(self._against(tags, tag, self.rivals(tag)[0]))
        return result, tuple(workings)

    def _against(self, tags: tuple[str, ...], tag: int, rival: int) -> Working:
        differences = self.weights[:, tag] - self.weights[:, rival]
        lead = Term(f"lead over {tags[rival]}", float(differences.sum()))
        title = f"For {tags[tag]} (+) and for {tags[rival]} (−)"
        return Working("sum", largest_terms(self.names, differences), lead, title)


def largest_terms(names: list[str], values: Floats) -> tuple[Term, ...]:
    """A term for each of the largest values, and one for all the rest."""
    order = np.argsort(-np.abs(values), kind="stable")
    terms = [Term(names[n], float(values[n])) for n in order[:_LISTED].tolist() if values[n]]
    rest = order[len(terms) :]
    if len(rest) or not terms:
        terms.append(Term(f"{len(rest)} smaller ones", float(values[rest].sum())))
    return tuple(terms)
