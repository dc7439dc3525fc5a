"""Real video, through a door and a lock on default settings."""

import cv2
import pytest

from edge.cameras.replay import read_frames
from edge.faces.detect import FaceFinder
from edge.judge import Judge
from edge.models import builtin
from edge.watcher import VisitSettings, Watcher
from host_tools.site import bundles
from host_tools.site.store import open_site
from tests.rig import PATIENCE, until

# Frames a second, the frames to enrol from, and the end of the replay, which leaves those out.
CLIPS = {
    "head-turn-1": (12, (1, 6, 10, 16, 21), 23),
    "head-turn-2": (30, range(200, 354, 30), 180),
    "head-turn-3": (30, range(450, 587, 30), 420),
}


def split(clip, folder, fps, enrolled, end):
    """Writes photos/ and visit.avi. The frame before each enrolled one is held, to keep time."""
    (folder / "photos").mkdir()
    video = shown = None
    for number, frame in enumerate(read_frames(clip)):
        if video is None:
            size, codec = frame.picture.shape[1::-1], cv2.VideoWriter_fourcc(*"MJPG")
            video = cv2.VideoWriter(str(folder / "visit.avi"), codec, fps, size)
        if number in enrolled:
            cv2.imwrite(str(folder / f"photos/{number}.png"), frame.picture)
        else:
            shown = frame.picture
        if number < end:
            video.write(shown)
    video.release()


def verdicts(host, video):
    """Each visit's reason, at its time in the video, when no frame is dropped."""
    with open_site(host.folder / "site") as site:
        watcher = Watcher(Judge(bundles.load(site)), VisitSettings())
    for frame in read_frames(video):
        yield from ((verdict.reason, frame.time) for verdict in watcher.see(frame))
    yield from ((verdict.reason, frame.time) for verdict in watcher.tick(frame.time + 9))


@pytest.mark.parametrize("clip", CLIPS)
def test_a_head_turn_pulses_the_relay(clip, shared, site, doorways, tmp_path):
    split(shared / f"data/clips/misc/{clip}.mp4", tmp_path, *CLIPS[clip])
    site("enroll", "Visitor", tmp_path / "photos")
    site("train")
    times = (at for reason, at in verdicts(site, tmp_path / "visit.avi") if reason == "match")
    seconds = next(times, None)
    assert seconds is not None
    print(f"{clip} is accepted {seconds:.2f} s into the video.")

    front = doorways(site, sections={"camera": {"loop": True}})  # a busy machine drops frames
    front.lock.start()
    front.door.start("--source", tmp_path / "visit.avi")
    site("push", "--timeout", PATIENCE)
    until(front.pulses, "the relay")
    (event,) = (event for event in site.lines("events") if event["id"] == front.unlocks()[0])
    assert (event["person"], event["liveness"]) == ("Visitor", "passed")


def test_members_who_walk_up_and_do_not_turn_are_recognised_but_kept_out(shared, trained, tmp_path):
    split(shared / "data/clips/misc/walk-up.mp4", tmp_path, 12, (25, 31, 37, 40), 41)
    finder = FaceFinder(builtin("finder.onnx"))
    for photo in (tmp_path / "photos").iterdir():
        picture = cv2.imread(str(photo))
        centres = sorted(tuple(face.points.mean(0).astype(int)) for face in finder.scan(picture))
        for person, (x, y) in enumerate(centres):
            (folder := tmp_path / f"people/{person}").mkdir(parents=True, exist_ok=True)
            head = picture[max(y - 50, 0) : y + 50, max(x - 45, 0) : x + 45]
            cv2.imwrite(str(folder / photo.name), cv2.resize(head, None, fx=2, fy=2))
    trained("enroll", "--folders", tmp_path / "people")
    trained("train")
    assert {reason for reason, _ in verdicts(trained, tmp_path / "visit.avi")} == {"not_live"}
