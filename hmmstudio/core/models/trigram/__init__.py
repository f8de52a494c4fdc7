"""The trigram HMM, with its models of spelling and of neighbouring words."""
