"""The bigram HMM, with its tables A and B."""
