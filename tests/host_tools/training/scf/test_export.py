import numpy as np
import onnx
import pytest

from edge.filters.stack import StackRunner
from host_tools.training.scf.export import export
from host_tools.training.scf.stack import Stack
from host_tools.training.scf.train import Batch, Recipe, train
from host_tools.training.scf.variants import ALL_VARIANTS


def batch(shape, seed):
    planes = 0.05 * np.random.default_rng(seed).standard_normal((40, *shape), np.float32)
    genuine = np.arange(40) % 2 == 0
    planes[genuine, :, 1, -1] += 0.2
    return Batch(planes, genuine, seed)


def trained(shape, variants):
    return train(lambda: [batch(shape, 0), batch(shape, 1)], Recipe(2, variants, [4])).deepest


def assert_agree(stack):
    runner, planes = StackRunner(export(stack)), batch(stack.shape, 2).planes
    planes[-1] = 0
    for some in (planes, planes[:1]):
        np.testing.assert_allclose(runner.scores(some), stack.scores(some), atol=1e-4, rtol=0)
        np.testing.assert_allclose(runner.trace(some), stack.trace(some), atol=1e-4, rtol=0)


@pytest.mark.parametrize("shape", [(16, 8, 8), (1, 16, 16), (3, 5, 6)], ids=str)
@pytest.mark.parametrize("variant", ALL_VARIANTS, ids=str)
def test_onnxruntime_agrees_with_training(variant, shape):
    assert_agree(trained(shape, [variant]))


def test_layers_of_different_kinds_stack():
    shape = (4, 8, 8)
    assert_agree(Stack(shape, tuple(trained(shape, [each]).layers[0] for each in ALL_VARIANTS)))


def test_a_stack_may_have_no_layers():
    assert_agree(Stack((4, 8, 8)))


def test_the_file_is_one_that_older_runtimes_load():
    model = onnx.load_from_string(export(trained((4, 8, 8), ALL_VARIANTS)))
    onnx.checker.check_model(model, full_check=True)
    assert (model.ir_version, [each.version for each in model.opset_import]) == (8, [17])
