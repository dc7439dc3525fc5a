"""A stack travels in the bundle, and the door scores with it as the host does."""

from dataclasses import replace

import cv2
import pytest

from edge.judge import Judge
from host_tools.demo.footage import in_doorway
from host_tools.evaluation.verify import judge_file
from host_tools.site import bundles
from host_tools.site.photos import read_photo
from host_tools.site.store import open_site
from tests.doorway import STILLS
from tests.rig import PATIENCE, until


@pytest.mark.parametrize("channels", ["learned", "pixels"])
def test_the_daemons_score_equals_verifys(channels, site, listener, start, orl, tmp_path):
    clip, frame = tmp_path / "visit.avi", in_doorway(read_photo(orl / "s4/1.pgm"))
    writer = cv2.VideoWriter(
        str(clip), cv2.VideoWriter.fourcc(*"FFV1"), 10, frame.shape[::-1], False
    )
    for _ in range(40):
        writer.write(frame)
    writer.release()
    site("set", "--channels", channels)
    site("train")
    start("run", "--config", site.add_door(**STILLS), "--source", clip)
    site("push", "--timeout", PATIENCE)

    accept, *_ = until(lambda: [d for d in listener.json("/decision") if d["person"] == "s4"])
    assert accept["score"] == site("verify", clip)[0]["score"]
    with open_site(site.folder / "site") as store:
        bundle = bundles.load(store)
    assert until(lambda: listener.status().get("stack_layers")) == bundle.gallery.stack.depth
    without = replace(bundle, gallery=replace(bundle.gallery, stack=None))
    assert judge_file(clip, Judge(without)).score != accept["score"]
