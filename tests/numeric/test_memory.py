import gc
import weakref

from derive.numeric.numbers.failures import Budget
from derive.numeric.numbers.formal import Ring


def test_a_ring_is_freed_after_its_variable_was_used():
    ring = Ring((2,), Budget(100))
    assert ring.variable.shape == (2,)
    reference = weakref.ref(ring)
    del ring
    gc.collect()
    assert reference() is None
