"""Each note in `models` comes out as numpy says, and the checker proves its working."""

from pathlib import Path

import numpy as np
import pytest
from numpy.linalg import inv, solve

import derive

MODELS = Path(__file__).parent / "models"
random = np.random.default_rng(0)
n, d = 6, 3
t, c = random.uniform(0.5, 3, (2, n))
k = np.array([0, 3, 1, 4, 2, 2])
X, D = random.normal(size=(n, d)), random.normal(size=(2, d))
y, z, a = random.normal(size=n), random.normal(size=d), random.normal(size=d)

CASES = {
    "wind-speeds": ({"v": t}, {"s": np.sqrt(np.mean(t**2) / 2)}),
    "passage-times": ({"t": t}, {r"\mu": t.mean(), r"\lambda": 1 / np.mean(1 / t - 1 / t.mean())}),
    "misses": ({"k": k, "r": 2, "a": 1.5, "b": 4}, {"a": 1.5 + 2 * n, "b": 4 + k.sum()}),
    "service-rate": ({"t": t, r"\alpha": 3, r"\beta": 2}, {r"\lambda": (2 + n) / (2 + t.sum())}),
    "smoothing": (
        {"A": X, "D": D, "b": y, "z": z, r"\gamma": 0.7},
        {"x": solve(X.T @ X + 0.7 * D.T @ D, X.T @ y + 0.7 * D.T @ D @ z)},
    ),
    "nearest-point": ({"z": z, "a": a, "c": 2}, {"x": z + (2 - a @ z) / (a @ a) * a}),
    "weighted-counts": ({"a": y, r"\lambda": 1.5}, {r"\operatorname{Var}(T)": 1.5 * y @ y}),
    "tilt-angles": ({"u": t}, {r"\kappa": 2 / np.mean(np.log1p(t**2))}),
    "root-rate": ({"t": t, "r": 1, "s": 2}, {"r": 1 + n / 2, "s": 2 + t @ t}),
    "metric": ({"x": X, "c": c}, {"P": 3 * inv(X.T @ np.diag(c) @ X + 2 * np.eye(d))}),
}


@pytest.mark.parametrize("name", CASES)
def test_results_are_right(name):
    values, expected = CASES[name]
    results = derive.solve(MODELS / f"{name}.md").results
    assert results.keys() >= expected.keys()
    for key, value in expected.items():
        np.testing.assert_allclose(results[key].evaluate(values), value, strict=False)


@pytest.mark.parametrize("name", CASES)
def test_working_is_proved(name):
    solution = derive.solve(MODELS / f"{name}.md")
    worked = solution.render()
    steps = derive.check(text=worked).files[0].steps
    claims = [step for step in steps if step.verdict != "given"]
    assert len(claims) >= 2
    assert [(step.left, step.reason) for step in claims if step.verdict != "proved"] == []
    assert all(result.latex in worked for result in solution.results.values())
