import logging

import numpy as np
from hmmlearn.hmm import CategoricalHMM

import hmmstudio
from tests.benchmarks.harness import corpus, race, say

ITERATIONS = 10


def peer_for(model, text):
    size, a = len(model.tags), model.transitions.probabilities
    assert model.vocabulary.words == text.words.labels
    peer = CategoricalHMM(size, init_params="", n_iter=ITERATIONS, tol=-np.inf, implementation="scaling")
    peer.startprob_, peer.transmat_ = a[size, :size].copy(), a[:size, :size].copy()
    peer.emissionprob_ = model.emissions.rows().dense().T.copy()
    return peer


def compare(job, text, **start):
    """From one first model. Ours includes laying the text out; each side makes ITERATIONS E- and M-steps."""
    first = next(hmmstudio.baum_welch(text, end_state=False, **start)).model
    data, found = (text.words.ids[:, None], np.diff(text.offsets)), {}

    def ours():
        found["ours"] = [
            step.log_likelihood
            for step in hmmstudio.baum_welch(text, init=first, iterations=ITERATIONS - 1, tolerance=0)
        ]

    def theirs():
        found["theirs"] = list(peer_for(first, text).fit(*data).monitor_.history)

    race(job, ours, "hmmlearn", theirs, per=ITERATIONS, warm_peer=False)
    say(
        "  largest relative gap between the likelihoods",
        f"{np.abs(np.divide(found['ours'], found['theirs']) - 1).max():.0e}",
    )
    return first


def run():
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    text = corpus("en_ewt-ud-train.conllu", "xpos")
    for states in (17, 49):
        model = compare(
            f"An iteration on EWT train, {states} dense states", text, states=states, start="random"
        )
        peer, data = peer_for(model, text), (text.words.ids[:, None], np.diff(text.offsets))
        race(
            f"Viterbi over EWT train, {states} dense states",
            lambda model=model: model.predict(text),
            "hmmlearn",
            lambda peer=peer, data=data: peer.predict(*data),
        )
    compare("An iteration with the XPOS dictionary", text, dictionary=text)
