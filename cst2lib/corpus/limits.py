"""How large an input may be. docs/own-data.md states these for users."""

FILE_BYTES = 200 * 2**20  # after unpacking; CoNLL-2000 has 3.5 MB
SENTENCE_WORDS = 10_000
WORD_CHARACTERS = 5_000
LABELS = 5_000  # distinct, in one column
LINE_CHARACTERS = 20_000
