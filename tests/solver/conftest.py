"""Ways to solve a note that is written in a test."""

import numpy as np
import pytest

import derive


@pytest.fixture
def solved():
    return lambda note, ask: derive.solve(text=f"{note}\n\n<!-- derive: {ask} -->\n")


@pytest.fixture
def assert_solves(solved):
    """Each case is the values and what they give: one value, or one for each key."""

    def check(note, ask, *cases):
        solution = solved(note, ask)
        assert solution.derivations[0].obstacle is None
        for values, expected in cases:
            keys = (
                expected
                if isinstance(expected, dict)
                else dict.fromkeys(solution.results, expected)
            )
            for key, value in keys.items():
                found = solution.results[key].evaluate(values)
                assert found.shape == np.shape(value)
                np.testing.assert_allclose(found, value, atol=1e-12)
        steps = [s for s in derive.check(text=solution.render()).steps if s.verdict != "given"]
        assert steps
        assert [(s.left, s.right, s.reason) for s in steps if s.verdict != "proved"] == []

    return check
