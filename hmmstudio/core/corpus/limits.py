"""What a corpus may hold. Each limit is far above any real corpus that we know."""

MAX_BYTES = 1 << 30  # all files together, after decompression
MAX_FILES = 200_000
MAX_TOKEN_LENGTH = 10_000
MAX_TREE_DEPTH = 2_000
MAX_TAGS = 4_000
MAX_COLUMNS = 200
MAX_PROBLEMS = 100_000
MAX_SHEET_ROWS = 1 << 20  # Excel's own limit
