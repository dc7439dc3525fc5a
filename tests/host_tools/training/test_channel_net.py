"""The steps that make the built-in channels, on a few ORL faces."""

import numpy as np
import pytest

from edge.filters.channels import Channels, unit
from edge.models import builtin
from host_tools.site.enrolment import gather
from host_tools.training.channel_net.corpus import TILE, TILE_POINTS, Role, Source, faces_of
from host_tools.training.kit import Kit
from host_tools.training.spoil import maps_of

torch = pytest.importorskip("torch", reason="needs the networks extra")

from edge.faces.register import register  # noqa: E402
from host_tools.training.channel_net.augment import Spoiler  # noqa: E402
from host_tools.training.channel_net.export import export  # noqa: E402
from host_tools.training.channel_net.model import EMBEDDING, Student  # noqa: E402
from host_tools.training.channel_net.revive import revive  # noqa: E402
from host_tools.training.channel_net.train import Recipe, train  # noqa: E402


@pytest.fixture(scope="module")
def tiles(orl_people):
    portraits = gather(sorted(orl_people.glob("*/*.pgm")), Kit({}.get).finder)[0]
    return np.array([register(p.picture, p.points, TILE_POINTS, TILE) for p in portraits])


def maps(network, tiles):
    return maps_of([(tile, TILE_POINTS) for tile in tiles], Channels(network)).reshape(25, -1)


def test_a_revived_network_exports_as_itself(tiles, tmp_path):
    (tmp_path / "in.onnx").write_bytes(builtin("learned.onnx"))
    student, faces = Student(), torch.tensor(faces_of(tiles)).float()[:, None]
    for layer in student.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1
    revive(student, tmp_path / "in.onnx", faces, torch.randn(len(faces), EMBEDDING))
    torch.save([0, student.state_dict()], tmp_path / "student.pt")
    (tmp_path / "out.onnx").write_bytes(export(tmp_path / "student.pt", faces))
    before, after = (maps((tmp_path / f"{n}.onnx").read_bytes(), tiles) for n in ("in", "out"))
    assert (before * after).sum(1).min() > 0.99


def test_training_that_is_resumed_ends_where_it_would_have(tiles, tmp_path, monkeypatch):
    spoiler = Spoiler()  # it takes seconds to make, and holds no state
    monkeypatch.setattr("host_tools.training.channel_net.train.Spoiler", lambda: spoiler)
    monkeypatch.setattr("host_tools.training.channel_net.train.BATCH", 16)
    person = np.arange(len(tiles)) // 5
    embeddings = unit(np.random.default_rng(0).normal(size=(5, EMBEDDING)))[person]
    shared = {"tiles": tiles, "person": person}
    np.savez(tmp_path / "lessons.npz", **shared, embeddings=embeddings, group=person % 2)
    role, source = np.full(25, Role.TUNE), np.full(25, Source.LFW)
    np.savez(tmp_path / "corpus.npz", **shared, role=role, source=source)
    train(tmp_path, tmp_path / "whole.pt", Recipe(steps=2, decay_from=0))
    train(tmp_path, tmp_path / "cut.pt", Recipe(steps=1, decay_from=0))
    first = torch.load(tmp_path / "cut.pt")[1]["basis"]
    train(tmp_path, tmp_path / "cut.pt", Recipe(steps=2, decay_from=0))
    whole, resumed = (torch.load(tmp_path / f"{n}.pt")[1]["basis"] for n in ("whole", "cut"))
    assert torch.equal(whole, resumed)
    assert not torch.equal(first, resumed)
