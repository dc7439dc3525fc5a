from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from host_tools.evaluation.papers.pairs import Pairs

PEOPLE = np.repeat(np.arange(4), 5)
ALL = Pairs.among(PEOPLE, np.array([0, 2, 3]))


def test_every_unordered_pair_comes_once_and_no_face_meets_itself():
    assert list(map(tuple, ALL.faces)) == list(combinations([*range(5), *range(10, 20)], 2))
    assert ALL.genuine.sum() == 3 * 10


@given(st.integers(2, 120), st.integers(0, 9), st.sampled_from([None, 0.25]))
def test_a_sample_is_seeded_and_has_both_kinds(most, seed, share):
    sample = ALL.sample(most, seed, share)
    assert len(np.unique(sample.faces, axis=0)) == len(sample) == min(most, len(ALL))
    assert 0 < sample.genuine.sum() < len(sample)
    assert np.array_equal(sample.genuine, np.equal(*PEOPLE[sample.faces].T))
    assert np.array_equal(sample.faces, ALL.sample(most, seed, share).faces)


def test_splitting_loses_nothing():
    assert np.array_equal(np.concatenate([part.faces for part in ALL.split(16)]), ALL.faces)
