"""The user's open work, with no Qt: corpora, models, runs, one undo stack, views and lessons."""
