"""Other losses, other ways to hand tags on, and our tag budget, in the style of `equations`."""

import numpy as np

from cst2lib.pipeline.equations import winner

FLOOR = 0.02  # soft tags under this are dropped, which keeps the chunker's input sparse
USAGE_RATE = 1e-4  # how far one word moves the running mean of the tags' activations


def softmax(z: np.ndarray) -> np.ndarray:
    return np.exp(z - np.logaddexp.reduce(z))


def softmax_backward(d_out: np.ndarray, out: np.ndarray) -> np.ndarray:
    """The product with the Jacobian diag(p) − ppᵀ, without building it."""
    return out * (d_out - d_out @ out)


def cross_entropy(p: np.ndarray, y: np.ndarray) -> float:
    """For a softmax's outputs."""
    return -float(np.log(p @ y))


def binary_cross_entropy(f: np.ndarray, y: np.ndarray) -> float:
    """For one-vs-all logistic nodes."""
    return -float(np.sum(np.log(np.where(y == 1, f, 1 - f))))


def cross_entropy_delta(out: np.ndarray, y: np.ndarray) -> np.ndarray:
    """∂L/∂scores for either cross-entropy: the nodes' own derivative cancels."""
    return out - y


def pass_tags(g: np.ndarray, mode: str) -> np.ndarray:
    """What the chunker sees of the tagger's activations. (k,) -> (k,)"""
    if mode == "soft":
        return g * (g >= FLOOR)
    one_hot = np.eye(len(g))[winner(g)]
    return g * one_hot if mode == "winner" else one_hot


def pass_tags_backward(d_seen: np.ndarray, g: np.ndarray, mode: str) -> np.ndarray:
    """Exact, but for "straight-through": a surrogate that treats the one-hot step as identity."""
    if mode == "straight-through":
        return d_seen
    if mode in ("soft", "winner"):
        return d_seen * (pass_tags(g, mode) > 0)
    return np.zeros_like(d_seen)


def effective_tags(usage: np.ndarray) -> float:
    """exp(entropy): how many equally common tags would carry as much information."""
    used = usage[usage > 0]
    return float(np.exp(-used @ np.log(used)))


def budget_loss(g: np.ndarray, usage: np.ndarray, price: float) -> float:
    """Ours, not the paper's: λ Σ q·(−log U), with q = g / Σg. A rare tag costs more to use."""
    return price * float(g / g.sum() @ -np.log(usage))


def budget_loss_backward(g: np.ndarray, usage: np.ndarray, price: float) -> np.ndarray:
    """∂/∂g with U held constant: tags dearer than this word's average cost are pushed down."""
    cost = -np.log(usage)
    return price * (cost - g / g.sum() @ cost) / g.sum()


def update_usage(usage: np.ndarray, g: np.ndarray) -> np.ndarray:
    return usage + USAGE_RATE * (g / g.sum() - usage)
