"""Each note in `course` comes out as numpy says, and the checker proves its working."""

from math import lgamma, log
from pathlib import Path

import numpy as np
import pytest
from numpy.linalg import det, inv, solve

random = np.random.default_rng(11)
X, y, w = random.normal(size=(5, 3)), random.normal(size=5), random.normal(size=3)
P, Q = (root @ root.T + np.eye(3) for root in random.normal(size=(2, 3, 3)))
shares, bits = random.dirichlet([1, 1], 5), (X > 0).astype(int)
a, b, H = np.array([1.5, 2, 4]), np.array([1, 3, 0.5]), X[:2]


@np.vectorize
def digamma(x, h=1e-3):
    return (8 * (lgamma(x + h) - lgamma(x - h)) - lgamma(x + 2 * h) + lgamma(x - 2 * h)) / (12 * h)


def log_beta(values):
    return sum(map(lgamma, values)) - lgamma(values.sum())


def least_variance(rows, levels):
    spread = solve(P, np.transpose(rows))
    return spread @ solve(rows @ spread, levels)


scores = np.exp(P @ w + b)
log_det = digamma((5 - np.arange(3)) / 2).sum() + 3 * log(2) + log(det(P))

CASES = {
    "pixel-mixture": [({"r": shares, "b": bits}, shares.T @ bits / shares.sum(0)[:, None])],
    "smoothed-emissions": [({"c": bits, r"\alpha": 1}, (bits + 1) / (bits + 1).sum(1)[:, None])],
    "noise-precision": [
        (
            {"x": X, "y": y, "w": w, "a": 2, "b": 1},
            {"a": 6, "b": 1 + (np.sum((y - X @ w) ** 2) + w @ w) / 2},
        )
    ],
    "wishart-responsibility": [
        (
            {"x": w, "m": a, "S": Q, "W": P, r"\nu": 5},
            log_det - 5 * ((w - a) @ P @ (w - a) + np.trace(P @ Q)),
        )
    ],
    "kalman-step": [
        (
            {"P": P, "Q": Q, "A": X[2:], "H": H, "R": np.eye(2)},
            inv(inv(X[2:] @ P @ X[2:].T + Q) + H.T @ H),
        )
    ],
    "next-wait": [({"t": [1, 1, 2], "s": 1, r"\alpha": 2, r"\beta": 3}, 5 * 7**5 / 8**6)],
    "two-dirichlets": [
        (
            {r"\gamma": a, r"\alpha": b},
            log_beta(b) - log_beta(a) + (a - b) @ (digamma(a) - digamma(a.sum())),
        )
    ],
    "softmax-layer": [({"W": P, "h": w, "b": b, "t": a}, np.outer(scores / scores.sum() - a, w))],
    "budget-and-return": [
        ({r"\Sigma": P, r"\mu": a, "r": 9}, least_variance([np.ones(3), a], [1, 9])),
        ({r"\Sigma": P, r"\mu": a, "r": -9}, least_variance([np.ones(3)], [1])),
    ],
    "hinge-step": [({"v": v, r"\eta": 0.5}, u) for v, u in ((0, 0.5), (0.8, 1), (2, 2))],
    "drifting-series": [
        ({"x": y}, dict(zip((r"\rho", "c"), np.polyfit(y[:-1], y[1:], 1), strict=True)))
    ],
    "triangular-edge": [({"z": a, "c": c, "k": 2}, max(c, 4)) for c in (1, 5)],
}


@pytest.mark.parametrize("name", CASES)
def test_model(name, assert_solves):
    text = (Path(__file__).parent / "course" / f"{name}.md").read_text()
    note, _, ask = text.partition("<!-- derive:")
    assert_solves(note, ask.strip().removesuffix("-->"), *CASES[name])
