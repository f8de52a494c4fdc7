"""The CRF tagger: a plain CRF from `loglinear`, which also listens to a trigram HMM."""
