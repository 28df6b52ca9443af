"""An index that appears from nowhere, which no trial can show in a definition."""

from __future__ import annotations

from derive.judge.case import Case
from derive.judge.findings import Finding
from derive.reading.quantify import free_indices
from derive.terms import free_symbols, name_of, subterms

_COUNTERS = frozenset("ijkl")


def stray_index(case: Case) -> Finding | None:
    """As the i of `L = ∏_j p_i^{y_j}`, which the passage has nowhere else."""
    scope, claim = case.scope, case.claim
    if not claim.display or claim.conditions or not scope.passage.english:
        return None
    for loop in (part for part in subterms(case.right) if part.op in ("sum", "product")):
        counter, _, body = loop.args
        entries = [part for part in subterms(body) if part.op == "index"]
        for index in free_indices(case.right).keys() & set(free_symbols(loop).values()):
            name = index.name
            known = name in scope.introduced or scope.about([name]) or case.record.uses[name] > 1
            alone = all(entry.args[1:] == (index,) for entry in entries if index in entry.args)
            if {name, name_of(counter)} <= _COUNTERS and alone and not known:
                runs = f"the {loop.op} runs over ${name_of(counter)}$"
                return Finding("refuted", f"{runs}, and nothing says what ${name}$ is")
    return None
