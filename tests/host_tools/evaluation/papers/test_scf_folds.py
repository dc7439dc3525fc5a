from itertools import combinations

import numpy as np
import pytest

from host_tools.evaluation.papers.scf_folds import FOLDS, Budget, Experiment, pairs_of, read_yale
from host_tools.evaluation.papers.scf_runs import run

PEOPLE = np.repeat(np.arange(38), 6)


def people_in(pairs):
    return set(PEOPLE[pairs.faces].ravel())


@pytest.mark.parametrize("fold", range(FOLDS))
def test_training_groups_and_the_test_share_no_person(fold):
    groups, test = pairs_of(PEOPLE, fold, Budget(1000))
    assert all(not a & b for a, b in combinations(map(people_in, [*groups, test]), 2))
    assert sum(map(len, groups)) <= 1000


def test_everyone_is_tested_once_on_all_their_folds_pairs():
    tests = [pairs_of(PEOPLE, fold, Budget(1000))[1] for fold in range(FOLDS)]
    assert sorted(person for test in tests for person in people_in(test)) == list(range(38))
    assert [len(test) for test in tests] == [48 * 47 / 2] * 3 + [42 * 41 / 2] * 2


def test_fewer_test_pairs_leave_the_training_as_it_is():
    (groups, _), (same, few) = (pairs_of(PEOPLE, 0, Budget(1000, most)) for most in (None, 50))
    assert len(few) == 50
    assert all(np.array_equal(a.faces, b.faces) for a, b in zip(groups, same, strict=True))


def test_a_short_run_on_yale_b_beats_the_paper_and_the_plain_sum(shared):
    experiment = Experiment(read_yale(shared / "data" / "yaleb", 64), 6)
    result = run(experiment, "ir-relu", 1, Budget(1500, 4000))
    assert result.final.eer < min(1.84, result.summed.eer)
    assert result.final.vr > max(94.62, result.summed.vr)
    assert result.summed.eer < result.layers[0].eer
