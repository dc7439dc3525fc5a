"""Who is enrolled for the benchmark, and the visits that it replays."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from edge.access.person import Person
from edge.access.visit import VISIT_SECONDS
from edge.cameras.base import Frame
from edge.cameras.replay import FOLDER_FPS, read_frames
from edge.faces.register import to_colour
from edge.judge import Judge
from host_tools.demo.footage import in_doorway
from host_tools.orl import orl_folder
from host_tools.site.enrolment import gather
from host_tools.site.photos import people_folders, read_photo
from host_tools.site.portraits import Portrait
from host_tools.site.settings import DEFAULT_RISK
from host_tools.training.kit import Kit

PEOPLE = 100


@dataclass(frozen=True)
class Scenes:
    members: dict[str, list[Path]]
    visits: list[tuple[str, list[Frame]]]
    """Whom each shows, and its 640x480 frames from first sighting until a visit's time is up."""
    turns: list[list[Frame]]


def _first_seconds(frames: Iterable[Frame]) -> list[Frame]:
    return list(takewhile(lambda frame: frame.time < VISIT_SECONDS, frames))


def research_scenes(data: Path) -> Scenes:
    """NUAA's webcam clips, less the day on which members were enrolled."""
    members = people_folders(data / "door/nuaa/enroll")
    clips = sorted(data.glob("clips/live/*/*.mp4"))
    later = [clip for clip in clips if not (clip.parent.name in members and clip.stem == "day1")]
    turns = sorted(data.glob("clips/misc/head-turn-*"))
    return Scenes(
        members,
        [(clip.parent.name, _first_seconds(read_frames(clip))) for clip in later],
        [_first_seconds(read_frames(clip)) for clip in turns],
    )


def orl_scenes() -> Scenes:
    """ORL photos that drift across a doorway. They need no data, and turn no head."""
    people = people_folders(orl_folder())
    visits = []
    for name in ("s21", "s22", "s23", "s24"):
        head = read_photo(people[name][-1])
        pictures = (to_colour(in_doorway(head, left=180 + 2 * n)) for n in range(50))
        visits.append((name, [Frame(each, n / FOLDER_FPS) for n, each in enumerate(pictures)]))
    return Scenes({name: people[name][:5] for name in ("s21", "s22")}, visits, [])


def judge_of(kit: Kit, members: dict[str, list[Path]], people: int = PEOPLE) -> Judge:
    """``members``, and then single ORL photos of other people until there are ``people``."""
    enrolled: dict[str, list[Portrait]] = {n: gather(f, kit.finder)[0] for n, f in members.items()}
    others = [orl_folder() / f"s{n}/{i}.pgm" for n in range(1, 21) for i in range(1, 6)]
    others = others[: people - len(members)]
    templates = [kit.study(portraits).template for portraits in enrolled.values()]
    fill = [
        kit.study([portrait]).template for f in others for portrait in gather([f], kit.finder)[0]
    ]
    templates += [fill[n % len(fill)] for n in range(people - len(templates))]
    names = [*enrolled, *map(str, range(people - len(enrolled)))]
    bundle = kit.bundle(1, [Person(id=name, name=name) for name in names], templates, DEFAULT_RISK)
    return Judge(bundle)
