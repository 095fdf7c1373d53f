"""How large an input may be. docs/own-data.md states these for users."""

from cst2lib.errors import Cst2Error

FILE_BYTES = 200 * 2**20  # after unpacking; CoNLL-2000 has 3.5 MB
SENTENCE_WORDS = 10_000
WORD_CHARACTERS = 5_000
LABELS = 5_000  # distinct, in one column
LINE_CHARACTERS = 20_000
COLUMNS = 500


class OverLimit(Cst2Error):
    """The input may be well formed, but there is too much of it."""


def check_memory(name: str, characters: int, rows: int, columns: int) -> None:
    import psutil

    needed = 6 * characters + rows * (150 + 20 * columns)  # bytes, at the peak of reading
    if needed > (free := psutil.virtual_memory().available):
        raise OverLimit(
            f"Reading {name} takes about {needed / 2**30:.1f} GB of memory, and "
            f"{free / 2**30:.1f} GB is free. Close other programs, or use a part of the file."
        )
