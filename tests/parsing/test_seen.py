import numpy as np
import pytest

from spacy_distparse.parsing.seen import SAMPLE_SIZE, extend_record, seen_share


@pytest.mark.parametrize("count", [100, 500_000])
def test_estimates_the_overlap_in_bounded_space(count):
    hashes = np.random.default_rng(0).integers(2**32, size=2 * count, dtype=np.uint32)
    first, second, unseen = hashes[: count // 2], hashes[count // 2 : count], hashes[count:]
    record = extend_record(extend_record("", [first]), [second])
    assert len(record) < 6 * SAMPLE_SIZE
    assert seen_share(record, first) == seen_share(record, second) == 1
    assert seen_share(record, unseen) < 0.01
    assert seen_share(record, hashes) == pytest.approx(0.5, abs=0.02)
    assert seen_share("", hashes) == seen_share(record, hashes[:0]) == 0
