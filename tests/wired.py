"""``macegate-edge``, wired to a camera that follows a cue file and a mock pin that logs its level.

CUE names the file. It holds a picture's path, "unplugged", "hung", or nothing for darkness.
YEARS_BEHIND sets back the door's calendar, and FRAME_AGE delays each frame by that many seconds.
GROUNDED names a file that lists the lock's input pins whose circuits are closed, such as GPIO22.
"""

import logging
import os
import sys
import time
from datetime import datetime, timedelta
from pathlib import Path

from edge import cli
from edge.errors import MacegateError


def cued_frames(stop):
    import cv2
    import numpy as np

    from edge.cameras.base import Frame

    while not stop.wait(0.1):
        taken, cue = time.monotonic(), Path(os.environ["CUE"]).read_text()
        if cue == "unplugged":
            raise MacegateError("The camera is unplugged; plug it in.")
        while cue == "hung":
            time.sleep(3600)
        taken -= float(os.environ.get("FRAME_AGE", "0"))
        yield Frame(cv2.imread(cue) if cue else np.zeros((64, 64, 3), np.uint8), taken)


class Calendar(datetime):
    @classmethod
    def now(cls, tz=None):
        return datetime.now(tz) - timedelta(days=365 * int(os.environ.get("YEARS_BEHIND", "0")))


def wire_door():
    from edge import daemon
    from edge.cameras.capture import Patience, ThreadedCamera
    from edge.link import reporter

    reporter.datetime = Calendar
    if "--source" not in sys.argv:
        daemon.open_camera = lambda _: ThreadedCamera(
            cued_frames, name="The camera", rotation=0, patience=Patience()
        )


def wire_lock():
    from gpiozero import Device
    from gpiozero.pins.mock import MockFactory, MockPin

    class LoggingPin(MockPin):
        def _set_state(self, value):
            super()._set_state(value)
            logging.getLogger().info("%s %s", self.info.name, "high" if value else "low")

        def _get_state(self):
            if self.function == "input" and self.pull == "up":
                return self.info.name not in Path(os.environ["GROUNDED"]).read_text().split()
            return super()._get_state()

    Device.pin_factory = MockFactory(pin_class=LoggingPin)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(created).3f %(message)s")
    {"run": wire_door, "lock": wire_lock}[sys.argv[1]]()
    cli.main()
