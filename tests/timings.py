"""Time the commands and the daemon as users run them. Run it alone: ``scripts/timings``."""

import argparse
import contextlib
import os
import statistics
import tempfile
import time
from datetime import datetime
from pathlib import Path

import cv2

from edge.cameras.base import Frame
from edge.faces.register import to_colour, to_grey
from edge.watcher import VisitSettings, Watcher
from host_tools.demo.footage import DOORWAY, in_doorway, write_frames
from host_tools.site.photos import read_photo
from tests.doorway import STILLS
from tests.rig import PATIENCE, Broker, Host, Listener, Process, edge_command, until


def say(what, value):
    print(f"{what:62}{value}", flush=True)


def seconds(action, *arguments):
    started = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - started


def lay_out(lfw, people, folder):
    """Five 640x480 JPEGs of each person, made from one LFW picture."""
    for number, person in enumerate(sorted(lfw.iterdir())[:people]):
        head = to_grey(read_photo(min(person.iterdir())))
        (folder / str(number)).mkdir(parents=True)
        for n in range(5):
            photo = to_colour(in_doorway(head, 2.2 + 0.2 * n, 80 + 9 * n))
            cv2.imwrite(str(folder / f"{number}/{n}.jpg"), photo)


def empty_scene():
    watcher, picture = Watcher(None, VisitSettings()), to_colour(DOORWAY)
    took = seconds(lambda: [watcher.see(Frame(picture, n / 15)) for n in range(900)])
    say("an empty scene at 15 frames a second, decoding aside", f"{100 * took / 60:.2f}% of a core")


def start_door(config, source, stack):
    command = edge_command("run", "--config", config, "--source", source)
    door = Process(command, config.with_name("door.log"))
    stack.callback(door.kill)
    return door


def large_site(host, listener, lfw, people, stack):
    folder = host.folder / "people"
    lay_out(lfw, people + 1, folder)
    newcomer = (folder / str(people)).rename(host.folder / "newcomer")
    took = seconds(host, "enroll", "--folders", folder) + seconds(host, "train")
    say(f"enrol and train {people:,} people, five photos each", f"{took:.1f} s")
    for command in (["--help"], ["people", "list"]):
        took = statistics.median(seconds(host.run, *command) for _ in range(9))
        say(f"macegate {' '.join(command)}", f"{took:.2f} s")

    write_frames([read_photo(folder / f"{n}/0.jpg") for n in range(12)], host.folder / "visits")
    config = host.add_door(**STILLS)
    with contextlib.ExitStack() as first:
        start_door(config, host.folder / "visits", first)
        host("push", "--timeout", PATIENCE)
        until(lambda: listener.status().get("bundle_stored"))
    until(lambda: not listener.status()["online"])
    listener.forget()
    started = time.monotonic()
    door = start_door(config, host.folder / "visits", stack)
    until(lambda: listener.status().get("bundle"))
    say("daemon start to ready", f"{listener.messages('/status')[0].received - started:.2f} s")
    decisions, epoch = listener.decisions(12), time.time() - time.monotonic()
    delays = [
        message.received + epoch - datetime.fromisoformat(said["time"]).timestamp()
        for said, message in zip(decisions, listener.messages("/decision"), strict=False)
    ]
    say("decision to a subscriber, median", f"{1000 * statistics.median(delays):.1f} ms")
    pages = int(Path(f"/proc/{door.popen.pid}/statm").read_text().split()[1])
    say("the daemon's resident memory", f"{pages * os.sysconf('SC_PAGE_SIZE') / 1e6:.0f} MB")

    started = time.perf_counter()
    host("enroll", "newcomer", newcomer)
    host("train")
    sent, took = host("push")["sent_bytes"], time.perf_counter() - started
    say("add one person: enroll, train and push", f"{took:.1f} s, {sent / 1000:.0f} kB")


def many_doors(host, people, doors, stack):
    write_frames([], host.folder / "nobody")
    host("enroll", "first", people / "0")
    host("train")
    for config in [host.add_door(f"door-{n}") for n in range(doors)]:
        door = start_door(config, host.folder / "nobody", stack)
        until(lambda door=door: "Connected" in door.log)
    host("push", "--timeout", 600)
    host("enroll", "second", people / "1")
    host("train")
    took = seconds(host, "push", "--timeout", 600)
    say(f"push a change to {doors} daemons", f"{took:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=1000)
    parser.add_argument("--doors", type=int, default=100, help="each takes about 100 MB")
    options = parser.parse_args()
    if "MACEGATE_DATA" not in os.environ:
        parser.error("set MACEGATE_DATA to the folder of the research sets")
    lfw = Path(os.environ["MACEGATE_DATA"]) / "data/train/lfw"
    cv2.setNumThreads(1)
    empty_scene()
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack:
        broker, large, wide = Broker(Path(name)), Host(f"{name}/large"), Host(f"{name}/wide")
        broker.start()
        stack.callback(broker.kill)
        for host in (large, wide):
            host("init", "--broker", broker.url)
        with Listener.link_to(broker) as link, contextlib.ExitStack() as doors:
            large_site(large, Listener(link), lfw, options.people, doors)
        many_doors(wide, large.folder / "people", options.doors, stack)


if __name__ == "__main__":
    main()
