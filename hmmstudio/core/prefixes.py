"""How far texts agree."""


def shared_length(*texts: str) -> int:
    """The number of characters with which all the texts begin alike."""
    first = min(texts)
    last = max(texts)  # whatever these two share, so do all that sort between them
    for position, character in enumerate(first):
        if character != last[position]:
            return position
    return len(first)
