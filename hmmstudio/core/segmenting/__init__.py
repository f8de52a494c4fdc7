"""From running text to sentences, tokens and words. Start with `segmenter.py`."""
