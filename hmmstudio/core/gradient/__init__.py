"""Learning feature weights by gradient descent, for the taggers and for the segmenter."""
