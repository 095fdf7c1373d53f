"""Scoring whole paths of labels, in plain float64.

`scores` is (words, k). `transitions` is (k + 1, k): entry [a, b] scores label a followed by label
b, and the last row scores each label as the first. A path's score is the sum of both along it.
"""

from collections.abc import Sequence

import numpy as np


def path_score(scores: np.ndarray, transitions: np.ndarray, path: Sequence[int]) -> float:
    previous = [-1, *path[:-1]]
    return float(scores[range(len(path)), path].sum() + transitions[previous, path].sum())


def forward_recursion(scores: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """α[t, b]: the log-sum-exp of the scores of every path up to word t that ends in b."""
    alpha = scores.copy()
    alpha[0] += transitions[-1]
    for t in range(1, len(scores)):
        alpha[t] += np.logaddexp.reduce(alpha[t - 1, :, None] + transitions[:-1], axis=0)
    return alpha


def path_loss(scores: np.ndarray, transitions: np.ndarray, gold: Sequence[int]) -> float:
    """The log-sum-exp over all paths, minus the gold path's score."""
    every_path = np.logaddexp.reduce(forward_recursion(scores, transitions)[-1])
    return float(every_path) - path_score(scores, transitions, gold)


def path_loss_backward(
    scores: np.ndarray, transitions: np.ndarray, gold: Sequence[int]
) -> tuple[np.ndarray, np.ndarray]:
    """The gradients of `scores` and `transitions`: each one's expected use minus its gold use."""
    alpha = forward_recursion(scores, transitions)
    d_scores, d_transitions = np.zeros_like(scores), np.zeros_like(transitions)
    d_scores[-1] = np.exp(alpha[-1] - np.logaddexp.reduce(alpha[-1]))
    for t in range(len(scores) - 1, 0, -1):
        # Of the paths with b at word t, the share that came from a; times the share with b there.
        pairs = (
            np.exp(alpha[t - 1, :, None] + transitions[:-1] + scores[t] - alpha[t]) * d_scores[t]
        )
        d_transitions[:-1] += pairs
        d_scores[t - 1] = pairs.sum(axis=1)
    d_transitions[-1] = d_scores[0]
    d_scores[range(len(gold)), gold] -= 1
    np.subtract.at(d_transitions, ([-1, *gold[:-1]], list(gold)), 1)
    return d_scores, d_transitions


def best_path(scores: np.ndarray, transitions: np.ndarray) -> list[int]:
    """Viterbi: the forward recursion with max in place of log-sum-exp, then a walk back."""
    best = scores.copy()
    best[0] += transitions[-1]
    for t in range(1, len(scores)):
        best[t] += np.max(best[t - 1, :, None] + transitions[:-1], axis=0)
    path = [int(np.argmax(best[-1]))]
    for t in range(len(scores) - 2, -1, -1):
        path.append(int(np.argmax(best[t] + transitions[:-1, path[-1]])))
    return path[::-1]
