"""The fast form of `cst2lib.paths`, for a last stage that scores whole paths of labels."""

import numpy as np

from cst2lib.pipeline.kernel.backward import update
from cst2lib.pipeline.kernel.jit import jit
from cst2lib.pipeline.kernel.layout import Rules, Wiring, Work
from cst2lib.pipeline.kernel.weights import Table, find


@jit
def read_transitions(table: Table, wiring: Wiring, work: Work) -> None:
    """Row a of `work.transitions` scores what follows label a; the next row, the first word."""
    for a in range(len(wiring.transition_keys)):
        row = find(table.slots, wiring.transition_keys[a])
        for b in range(wiring.classes[-1]):
            work.transitions[a, b] = table.rows[row, b] if row >= 0 else 0.0


@jit
def viterbi(work: Work, stage: int, length: int, k: int) -> None:
    # best[i, b] = scores[i, b] + max over a of (best[i − 1, a] + A[a, b])
    scores, best, moves = work.out[stage], work.lattice[0], work.transitions
    for b in range(k):
        best[0, b] = scores[0, b] + moves[k, b]
    for i in range(1, length):
        here = best[i]
        here[:k] = -np.inf
        for a in range(k):
            before, row = best[i - 1, a], moves[a]
            for b in range(k):
                here[b] = before + row[b] if before + row[b] > here[b] else here[b]
        for b in range(k):
            here[b] += scores[i, b]
    following = -1
    for i in range(length - 1, -1, -1):
        winner, highest = 0, -np.inf
        for a in range(k):
            total = best[i, a] + (moves[a, following] if following >= 0 else 0.0)
            if total > highest:
                winner, highest = a, total
        work.best[stage, i] = following = winner


@jit
def path_delta(work: Work, stage: int, gold: np.ndarray, k: int) -> float:
    """The path loss; its gradient, marginals minus gold, goes to `d_scores` and `d_transitions`.

    The recursions run on probabilities, rescaled at each word, which needs no exp in the inner
    loop. `work.out[stage]` holds a softmax of each word's scores, which shifts no path's share.
    """
    p, forward, backward = work.out[stage], work.lattice[0], work.lattice[1]
    moves, d_moves, d_scores = work.transitions, work.d_transitions, work.d_scores[stage]
    for a in range(k + 1):
        for b in range(k):
            moves[a, b], d_moves[a, b] = np.exp(moves[a, b]), 0.0
    loss = 0.0
    for i in range(len(gold)):
        # forward[i, b] ∝ p[i, b] · Σ over a of forward[i − 1, a] · exp(A[a, b])
        here, total = forward[i], 0.0
        for b in range(k):
            here[b] = moves[k, b] if i == 0 else 0.0
        for a in range(k if i > 0 else 0):
            before, row = forward[i - 1, a], moves[a]
            for b in range(k):
                here[b] += before * row[b]
        for b in range(k):
            here[b] *= p[i, b]
            total += here[b]
        for b in range(k):
            here[b] /= total
            backward[i, b] = p[i, b] / total
        previous = gold[i - 1] if i > 0 else k
        loss += np.log(total / (p[i, gold[i]] * moves[previous, gold[i]]))
        d_moves[previous, gold[i]] -= 1
    for i in range(len(gold) - 1, -1, -1):
        # future(i, a) = Σ over b of exp(A[a, b]) · backward[i + 1, b]
        for a in range(k):
            future = 1.0
            if i + 1 < len(gold):
                future, past, after = 0.0, forward[i, a], backward[i + 1]
                row, d_row = moves[a], d_moves[a]
                for b in range(k):
                    future += row[b] * after[b]
                    d_row[b] += past * row[b] * after[b]
            backward[i, a] *= future
            d_scores[i, a] = forward[i, a] * future - (a == gold[i])
    for b in range(k):
        d_moves[k, b] += d_scores[0, b] + (b == gold[0])
    return loss


@jit
def update_transitions(table: Table, wiring: Wiring, work: Work, rules: Rules) -> None:
    feature = work.active[rules.top, :1]  # the words' features have been used by now
    for a in range(len(wiring.transition_keys)):
        feature[0].key, feature[0].row, feature[0].value = wiring.transition_keys[a], -1, 1.0
        update(table, feature, work.d_transitions[a, : table.rows.shape[1]], rules.top_rate, rules)
