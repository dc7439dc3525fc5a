"""``verify --plot``: each registered face, and its best plane before and after each layer."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from edge.arrays import Floats, Picture
from edge.cameras.replay import read_frames
from edge.errors import MacegateError
from edge.faces.register import FACE_POINTS, FACE_SIZE, register, to_grey
from edge.filters.correlation import pce, spectra_of
from edge.filters.gallery import planes_for_stack
from edge.judge import Judge
from host_tools.evaluation.papers.drawing import save
from host_tools.site.photos import is_video, read_photo

MOST_FILES = 20
_EVERY_NTH_FRAME = 5


def draw_planes(files: Sequence[Path], judge: Judge, claimed: int | None, out: Path) -> None:
    """One row for each file. The plane is against the ``claimed`` person, or else the best."""
    stack = judge.gallery.stack
    columns = 2 + (stack.depth if stack else 0)
    figure = Figure((2.9 * columns, 2.7 * len(files)), layout="constrained")
    rows = figure.subplots(len(files), columns, squeeze=False)
    for path, (first, *others) in zip(files, rows, strict=True):
        for axes in (first, *others):
            axes.set_axis_off()
        first.set_title(path.name[-28:], parse_math=False)
        try:
            _draw_row(_clearest(path, judge), judge, claimed, first, others)
        except MacegateError:
            first.text(0.5, 0.5, "unreadable", ha="center")
    save(figure, out)


def _clearest(path: Path, judge: Judge) -> Picture:
    if not is_video(path):
        return read_photo(path)
    pictures = (frame.picture for frame in islice(read_frames(path), 0, None, _EVERY_NTH_FRAME))
    return max(pictures, key=lambda picture: judge.still(picture).scores.max(initial=-np.inf))


def _draw_row(
    picture: Picture, judge: Judge, claimed: int | None, first: Axes, others: Sequence[Axes]
) -> None:
    if not (faces := judge.finder.search(picture)):
        first.text(0.5, 0.5, "no face", ha="center")
        return
    points, gallery = faces[0].points, judge.gallery
    first.imshow(to_grey(register(picture, points, FACE_POINTS, FACE_SIZE)), "gray", vmin=0)
    if not (gallery.stack and judge.people):
        why = "nobody is enrolled" if gallery.stack else "no stack runs"
        others[0].text(0.5, 0.5, why, ha="center")
        return
    maps = judge.channels.maps(picture, points)
    place = int(gallery.scores(maps).argmax()) if claimed is None else claimed
    planes = planes_for_stack(gallery.templates[[place]], spectra_of(maps), maps.shape[1:])
    titles = f"against {judge.people[place].name[:20]}", *(f"layer {n}" for n in range(1, 99))
    for axes, title, plane in zip(others, titles, gallery.stack.trace(planes)[0], strict=False):
        _draw_plane(axes, title, plane)


def _draw_plane(axes: Axes, title: str, plane: Floats) -> None:
    """With zero shift in the middle."""
    axes.figure.colorbar(axes.imshow(np.fft.fftshift(plane)), shrink=0.8)
    axes.set_title(f"{title}\npeak {plane.max():.2f}, PCE {pce(plane):.1f}", parse_math=False)
