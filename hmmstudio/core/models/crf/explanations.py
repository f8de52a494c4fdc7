"""What the trigram HMM adds to a CRF's score, and why."""

import math
from functools import lru_cache, partial

import numpy as np

from hmmstudio.core.corpus.corpus import Corpus
from hmmstudio.core.explanation import Explanation, Term, Working
from hmmstudio.core.models.step import PathStep
from hmmstudio.core.models.tagger import Decoding, Tagger

_LISTED = 5
_WHY = "A trigram HMM is trained beside the CRF. They make different mistakes, so together they make fewer."


@lru_cache(maxsize=2)
def _decoded(hmm: Tagger, sentence: Corpus) -> tuple[Decoding, np.ndarray]:
    """With its posteriors, (T, K). One explanation asks about many steps of the same sentence."""
    decoding = hmm.decode(sentence)
    return decoding, decoding.posteriors


def hmm_vote(hmm: Tagger, step: PathStep, power: float, floor: float) -> Term:
    """power × log(P(tag | sentence) + floor), with the HMM's P."""
    _, posteriors = _decoded(hmm, step.text)
    value = power * math.log(posteriors[step.t, step.tag] + floor)
    vote = Term.score(f"HMM's vote({hmm.tags[step.tag]}, {hmm.word_name(step.word)})", value)
    link = partial(_explain_vote, hmm, step, vote, power, floor)
    return Term.score(vote.label, value, link).as_factor("vote", step.tag)


def _explain_vote(hmm: Tagger, step: PathStep, vote: Term, power: float, floor: float) -> Explanation:
    decoding, posteriors = _decoded(hmm, step.text)
    shares = posteriors[step.t]
    own = Term(f"the HMM's P({hmm.tags[step.tag]} | sentence)", float(shares[step.tag]))
    raised = Term("with the floor", own.value + floor)
    weighed = Term(f"{power:g} × log of that sum", vote.value)
    likeliest = [tag for tag in np.argsort(-shares, kind="stable")[:_LISTED].tolist() if shares[tag] > 0]
    rivals = tuple(
        Term(hmm.tags[tag], float(shares[tag]), partial(_explain_best_step, decoding, step.t, tag))
        for tag in likeliest
    )
    workings = (
        Working("sum", (own, Term("floor, so that it rules nothing out", floor)), raised),
        Working("exp", (weighed,), vote),
        Working("list", rivals, title=f"The HMM's tags for {step.word}"),
    )
    return Explanation(vote, f"{power:g} × log(the HMM's P(tag | sentence) + floor)", workings, (_WHY,))


def _explain_best_step(decoding: Decoding, t: int, tag: int) -> Explanation:
    """The HMM's factors into and out of a tag, on its best path through that tag."""
    hmm = decoding.model
    path = hmm.decode(decoding.text, {t: hmm.tags[tag]}).path
    assert path is not None  # the tag's posterior is above zero
    boundary = len(hmm.tags)
    tags = [boundary, boundary, *path.tolist(), boundary]
    factors = decoding.trellis.path_factors(path).tolist()
    terms: list[Term] = []
    for at in (t, t + 1):
        history, previous, current = tags[at : at + 3]
        terms += hmm.step_terms(PathStep(decoding.text, at, history, previous, current, *factors[at]))
    result = Term.probability(f"the HMM's P({hmm.tags[tag]} | sentence)", decoding.posteriors[t, tag])
    working = Working("list", tuple(terms), title="Into and out of it, on the best of those paths")
    return Explanation(result, "the share of the HMM's paths that have this tag here", (working,))
