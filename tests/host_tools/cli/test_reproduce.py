import json

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from edge.errors import MacegateError
from host_tools.cli.reproduce import app


def write_people(folder, people, pictures):
    random = np.random.default_rng(0)
    for person in range(people):
        (folder / f"p{person:02}").mkdir()
        face = random.uniform(50, 150, (32, 32))
        for picture in range(pictures):
            noisy = (face + random.uniform(0, 60, face.shape)).astype(np.uint8)
            cv2.imwrite(str(folder / f"p{person:02}" / f"{picture:02}.png"), noisy)
    return folder


@pytest.fixture(scope="module")
def two_people(tmp_path_factory):
    return write_people(tmp_path_factory.mktemp("two"), 2, 75)


@pytest.fixture(scope="module")
def ten_people(tmp_path_factory):
    return write_people(tmp_path_factory.mktemp("ten"), 10, 3)


def reproduce(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_mace_reports_each_method_and_run(two_people):
    report = json.loads(reproduce("mace", two_people, "--json"))
    rates = {method: {n: run["eer"] for n, run in runs.items()} for method, runs in report.items()}
    assert rates == {method: {"3": 0, "5": 0, "25": 0} for method in ("mace", "iesm")}
    assert report["mace"]["3"]["published"] is None


def test_mace_prints_the_four_tables(two_people):
    text = reproduce("mace", two_people)
    assert all(f"Table {number}" in text for number in range(1, 5))


def test_scf_reports_each_layer(ten_people):
    report = json.loads(reproduce("scf", ten_people, "--size", 32, "--pairs", 10, "--json"))
    assert len(report["layers"]) == 4
    assert sum(report["pairs"].values()) == 50
    for rates in (report["layers"][0], report["summed_baseline"], report["final"]):
        assert (rates["eer"], rates["vr"]) == (0, 100)


def test_scf_prints_the_papers_figures_beside_its_own(ten_people, tmp_path):
    text = reproduce("scf", ten_people, "--size", 32, "--layers", 1, "--plots", tmp_path)
    assert "sum of planes" in text
    assert "1.84 / 94.62" in text
    assert [path.name for path in tmp_path.iterdir()] == ["figure-5.png"]


def test_the_sweep_runs_every_method_on_every_grid_and_draws_four_figures(ten_people, tmp_path):
    text = reproduce("scf", ten_people, "--size", 32, "--layers", 1, "--sweep", "--plots", tmp_path)
    runs = {tuple(line.split()[:2]) for line in text.splitlines() if line.strip()[1:2] == "x"}
    assert len(runs) == 6 * 9
    assert sorted(path.stem for path in tmp_path.iterdir()) == [f"figure-{n}" for n in (4, 5, 6, 8)]


def test_an_unknown_method_is_refused_with_the_choices(ten_people):
    result = CliRunner().invoke(app, ["scf", str(ten_people), "--method", "best"])
    assert result.exit_code == 2
    assert "cr-relu" in result.output


def test_a_plot_folder_that_is_a_file_is_refused(two_people, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(MacegateError, match="Cannot write"):
        reproduce("mace", two_people, "--plots", tmp_path / "file")
