"""The corpus that a lesson runs on."""

from cst2lib.corpus import Corpus, load_corpus


def lesson_corpus(
    name: str | None = None, *, train: int | None = None, test: int | None = None
) -> Corpus:
    """CoNLL-2000 if it is on this computer, else the built-in corpus. Prints which it is.

    `train` and `test` keep only the first so many sentences. Nothing is downloaded.
    """
    whole = load_corpus(name, download=False)
    corpus = whole.subset(len(whole.train) if train is None else train, test)
    print(
        f"Corpus: {corpus.name} ({'synthetic' if corpus.synthetic else 'real text'}). Using "
        f"{len(corpus.train):,} of its {len(whole.train):,} training sentences and "
        f"{len(corpus.test):,} of its {len(whole.test):,} test sentences.",
        *corpus.notes,
        sep="\n",
    )
    return corpus
