import json

import cv2
import pytest

from host_tools.evaluation.papers.mace_figures import draw_run
from host_tools.evaluation.papers.mace_report import mace_json, mace_table
from host_tools.evaluation.papers.mace_runs import mace_runs, read_amp


@pytest.fixture(scope="module")
def runs(shared):
    return list(mace_runs(read_amp(shared / "data" / "amp")))


@pytest.fixture(scope="module")
def report(runs):
    return json.loads(json.dumps(mace_json(runs), allow_nan=False))


@pytest.mark.parametrize(("pictures", "most"), [("3", 0.25), ("5", 0.1), ("25", 0)])
def test_mace_reaches_the_papers_error_rates(report, pictures, most):
    assert report["mace"][pictures]["eer"] <= most


def test_the_same_people_err_as_in_the_paper(report):
    people = report["mace"]["3"]["people"].values()
    assert [one["eer"] > 0 for one in people] == [one["published"]["eer"] > 0 for one in people]


def test_eigenfaces_need_more_pictures_than_mace(report):
    assert report["iesm"]["3"]["eer"] > report["mace"]["3"]["eer"]
    assert report["iesm"]["25"]["eer"] == 0


def test_the_published_tables_average_to_the_papers_text(report):
    means = [report[method][n]["published"]["eer"] for method in ("mace", "iesm") for n in "35"]
    assert means == pytest.approx([0.15, 0.1, 0.85, 0.1], abs=0.005)


def test_a_table_has_each_person_and_the_mean(runs, report):
    headers, rows, title = mace_table(runs[0])
    assert title.startswith("Table 1")
    assert len(rows) == 14
    assert rows[-1][headers.index("EER")] == f"{report['mace']['3']['eer']:.2f}"


def test_a_run_is_drawn(runs, tmp_path):
    assert cv2.imread(str(draw_run(runs[0], tmp_path / "plots"))).std() > 10
