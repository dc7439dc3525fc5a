import tracemalloc

import numpy as np
import pytest

from edge.errors import MacegateError
from host_tools.training.scf.separation import Separation
from host_tools.training.scf.train import Batch, Recipe, train
from host_tools.training.scf.variants import ALL_VARIANTS


def batch(seed, group=0, pairs=300, telling=(0, 1)):
    """Genuine pairs peak in the telling planes. The last two planes are loud, and tell nothing."""
    planes = np.random.default_rng(seed).standard_normal((pairs, 6, 8, 8), np.float32)
    planes[:, 4:] *= 4
    genuine = np.arange(pairs) % 2 == 0
    for plane in telling:
        planes[genuine, plane, 0, 0] += 12
    return Batch(planes, genuine, group)


def three_groups():
    return [batch(group, group) for group in range(3)]


@pytest.mark.parametrize("variant", ALL_VARIANTS, ids=str)
def test_every_variant_improves_on_the_sum_for_unseen_pairs(variant):
    stack, unseen = train(three_groups, Recipe(1, [variant])).stack, batch(9)
    before, after = (
        Separation.of(each.scores(unseen.planes), unseen.genuine) for each in (stack.cut(0), stack)
    )
    assert [layer.variant for layer in stack.layers] == [variant]
    assert after.eer < before.eer / 2


def test_dynamic_refinement_is_as_good_as_the_best_fixed_one():
    groups = [batch(group, group, telling=[0]) for group in range(2)]
    fixed = [train(lambda: groups, Recipe(1, [each])).held_out[1] for each in ALL_VARIANTS]
    assert train(lambda: groups, Recipe(1)).held_out[1].errors == min(f.errors for f in fixed)


def test_held_out_results_are_those_of_stacks_that_never_saw_the_group():
    groups = [batch(group, group, telling=[group]) for group in range(2)]
    training = train(lambda: groups, Recipe(2, ALL_VARIANTS[:1], gains=[16]))
    seen = Separation.of(training.deepest.scores(groups[0].planes), groups[0].genuine)
    assert seen.eer < 5
    assert all(found.eer > 15 for found in training.held_out)
    assert (training.depth, training.stack.layers) == (0, ())


def test_the_units_of_the_planes_do_not_matter():
    small = [Batch(each.planes / 1024, each.genuine, each.group) for each in three_groups()]
    probe = batch(9).planes
    np.testing.assert_allclose(
        1024 * train(lambda: small, Recipe(2)).deepest.scores(probe / 1024),
        train(three_groups, Recipe(2)).deepest.scores(probe),
        rtol=1e-3,
    )


def test_memory_does_not_grow_with_the_planes():
    def most_bytes(batches):
        tracemalloc.start()
        train(lambda: (batch(i, i % 2, 100) for i in range(batches)), Recipe(1, ALL_VARIANTS[:1]))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert most_bytes(44) - most_bytes(4) < 0.05 * 40 * batch(0, pairs=100).planes.nbytes


@pytest.mark.parametrize(
    "batches", [[], [batch(0), batch(1)], [batch(0, 0, pairs=1), batch(1, 1, pairs=1)]]
)
def test_too_few_groups_or_kinds_are_refused(batches):
    with pytest.raises(MacegateError, match="two groups"):
        train(lambda: batches)


def test_a_plane_that_is_no_number_is_refused():
    groups = three_groups()
    groups[1].planes[5, 0, 0, 0] = np.nan
    with pytest.raises(MacegateError, match="not a number"):
        train(lambda: groups)
