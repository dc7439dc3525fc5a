"""What the benchmark reports, and never how long anything took."""

from host_tools.evaluation.bench.pipelines import NeuralPeer
from host_tools.evaluation.bench.scenes import judge_of, orl_scenes
from host_tools.training.kit import Kit
from host_tools.training.model_files import channel_files, finder_files


def test_without_the_research_sets_it_times_the_product_alone(host, monkeypatch):
    monkeypatch.delenv("MACEGATE_DATA", raising=False)
    result = host("bench", "--rounds", "1")
    assert result["ratios"] == {"frame": None, "mace_1to1": None, "mace_gallery": None}
    assert result["ms"]["frame"]["count"] == 200
    assert result["to_decision"]["ours"]["accepted"] == 2


def test_the_neural_peer_recognises_the_people_whom_it_is_timed_on(intel, yunet):
    kit, scenes = Kit((channel_files(str(intel)) | finder_files(str(yunet))).get), orl_scenes()
    judge = judge_of(kit, scenes.members)
    for who, frames in scenes.visits:
        verdicts = NeuralPeer(judge, kit.finder_model).deciding()(frames[0])
        assert [judge.accepted(v).name for v in verdicts] == [who] * (who in scenes.members)


def test_a_wrong_data_folder_is_one_line(host, monkeypatch, tmp_path):
    monkeypatch.setenv("MACEGATE_DATA", str(tmp_path))
    assert "MACEGATE_DATA" in host.refusal("bench")
