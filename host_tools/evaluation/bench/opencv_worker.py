"""Times ``cv2.face.MACE.same``. It runs alone, in an environment with OpenCV's contrib build.

The argument is a .npy file of faces (people, pictures, 64, 64), the last of each being the probe.
Each line of input says how many templates to try, and is answered with each probe's seconds.
"""

import json
import sys
import time
from typing import Any

import cv2
import numpy as np


def main() -> None:
    cv2.setNumThreads(1)
    contrib: Any = cv2
    faces = np.load(sys.argv[1])
    filters = [contrib.face.MACE.create(64) for _ in faces]
    for mace, own in zip(filters, faces, strict=True):
        mace.train(list(own[:-1]))
    for line in sys.stdin:
        seconds = []
        for probe in faces[:, -1]:
            started = time.perf_counter()
            for mace in filters[: int(line)]:
                mace.same(probe)
            seconds.append(time.perf_counter() - started)
        print(json.dumps(seconds), flush=True)


if __name__ == "__main__":
    main()
