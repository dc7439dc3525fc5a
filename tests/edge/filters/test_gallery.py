import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.filters.channels import unit
from edge.filters.cohort import NO_COHORT, discount
from edge.filters.correlation import correlate, spectra_of
from edge.filters.gallery import planes_for_stack
from host_tools.training.scf.export import export
from host_tools.training.scf.stack import Stack
from host_tools.training.strangers import cohort_of
from host_tools.training.template import gallery_of, make_template


def random_maps(count, shape, seed):
    values = np.random.default_rng(seed).normal(size=(count, np.prod(shape)))
    return unit(values).reshape(count, *shape)


def gallery(people, cohort_size):
    shape = people.shape[1:]
    cohort = cohort_of(random_maps(cohort_size, (np.prod(shape),), 1)) if cohort_size else NO_COHORT
    stack = export(Stack((shape[0], 8, 8))) if shape[1] > 1 else b""
    return gallery_of([make_template(maps[None], cohort) for maps in people], cohort, shape, stack)


@pytest.mark.parametrize(
    ("shape", "cohort"), [((16, 8, 8), 99), ((128, 1, 1), 99), ((36, 20, 20), 0)]
)
@pytest.mark.parametrize("count", [0, 1, 30])
def test_everyone_is_scored_and_wins_with_their_own_maps(shape, cohort, count):
    people = random_maps(30, shape, 0)
    enrolled = gallery(people[:count], cohort)
    assert enrolled.scores(people[-1]).shape == (count,)
    assert [enrolled.scores(maps).argmax() for maps in people[:count]] == list(range(count))


def test_a_shortlisted_score_is_the_peak_wherever_it_lies():
    people = random_maps(3, (16, 8, 8), 0)
    enrolled = gallery(people, 99)
    shifted = enrolled.scores(np.roll(people[1], 1, axis=2))
    assert shifted[1] > 0.6 * enrolled.scores(people[1])[1] > 5 * shifted[0]


@pytest.mark.parametrize("shape", [(16, 8, 8), (36, 20, 20), (3, 7, 5)])
def test_the_planes_for_a_stack_average_to_the_middle_of_the_whole_correlation(shape):
    maps = spectra_of(random_maps(3, shape, 0))
    whole = correlate(maps[:2], maps[2], shape[1:])
    near = [np.r_[:4, -4:0] if n > 8 else np.arange(n) for n in shape[1:]]
    planes = planes_for_stack(maps[:2], maps[2], shape[1:])
    np.testing.assert_allclose(planes.mean(1), whole[:, near[0]][..., near[1]], atol=1e-6)


@pytest.mark.parametrize("shape", [(16, 8, 8), (200, 1, 1)])
def test_a_large_gallery_gives_its_best_people_the_scores_that_a_small_one_would(shape):
    people = random_maps(600, shape, 0)
    large = gallery(people, 300)
    assert large.sketches is not None
    for own in (0, 599):
        probe = unit(people[own] + random_maps(1, shape, 2)[0], None)
        scores = large.scores(probe)
        assert scores.argmax() == own
        assert scores[own] == pytest.approx(large.only([own]).scores(probe)[0], rel=1e-4)


@given(st.lists(st.floats(-20, 20, width=32), max_size=9), st.floats(-10, 0))
def test_a_discount_raises_no_score_and_keeps_every_lead(scores, usual):
    cut = np.array(scores, np.float32) - discount(np.array(scores, np.float32), usual)
    assert (cut >= 0).all()
    np.testing.assert_allclose(cut[1:], cut[:-1], atol=1e-4)


def test_only_a_face_that_resembles_everyone_is_discounted():
    like_one, like_all = np.array([[9, -8, -7, -9, -8], [9, 0, 1, -1, 0]], np.float32)
    assert discount(like_one, -6)[0] == 9
    assert discount(like_all, -6)[0] < 7


def test_scoring_a_network_s_maps_leaves_scipy_s_fft_unloaded():
    script = """
import sys, numpy, edge.daemon
from edge.filters.cohort import NO_COHORT
from edge.filters.gallery import Gallery
gallery = Gallery(numpy.ones((1, 2, 8, 5), "c8"), numpy.ones((1, 2), "f"), NO_COHORT)
gallery.scores(numpy.ones((2, 8, 8), "f"))
print("scipy.fft" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
