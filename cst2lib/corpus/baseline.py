"""The baseline of the CoNLL-2000 shared task."""

from collections import Counter, defaultdict

from cst2lib.corpus.sentences import Corpus


def most_frequent_labels(corpus: Corpus) -> list[tuple[str, ...]]:
    """Give each test word the chunk label that its POS tag has most often in training.

    Unlike a pipeline, this reads the test sentences' own tags.
    """
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for sentence in corpus.train:
        for tag, label in zip(sentence["pos"], sentence["chunk"], strict=True):
            counts[tag][label] += 1
    best = {tag: labels.most_common(1)[0][0] for tag, labels in counts.items()}
    return [tuple(best.get(tag, "O") for tag in sentence["pos"]) for sentence in corpus.test]
