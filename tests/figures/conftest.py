import pytest

from cst2lib import Run, Sentence, Snapshot
from cst2lib.scoring import Confusion


@pytest.fixture
def make_run():
    """A run of three snapshots, in which the words of the later `tags` move to the first."""

    def make(tags=("NN", "NNS", "NNP"), word="ferry", **changes):
        def snapshot(number, moved):
            counts = [[0] * len(tags) for _ in tags]
            for row in range(len(tags)):
                counts[row][0] += moved
                counts[row][row] += 100 - moved
            return Snapshot(
                *(1000 * number, number, 0.0, 92.0 + number / 2),
                control_f1=92.0 + number / 4,
                pos_accuracy=100 - moved * 2 / 3,
                effective_tags=3 - number,
                confusion=Confusion(tags, tags, tuple(map(tuple, counts))),
                examples=(Sentence((word,), {"pos": tags[:1], "chunk": (f"B-{word}",)}),),
                tag_words={tags[0]: ((word, 3),)},
            )

        about = {"name": "mine", "system": "pipeline", "task": "chunk", "corpus": "conll2000"}
        about |= {"synthetic": False, "settings": {}, "total_steps": 2000}
        snapshots = tuple(snapshot(*pair) for pair in enumerate((0, 40, 95)))
        return Run(**about | {"snapshots": snapshots} | changes)

    return make
