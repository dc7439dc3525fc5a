"""Figures that need no display, and the folder that they go to."""

from pathlib import Path

from matplotlib.figure import Figure

from edge.errors import MacegateError


def save(figure: Figure, path: Path) -> Path:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path, dpi=110)
    except ValueError as error:
        raise MacegateError(f"Cannot draw {path}; end its name in .png, .svg or .pdf.") from error
    except OSError as error:
        raise MacegateError(
            f"Cannot write {path} ({error.strerror}); name another place for the plot."
        ) from error
    return path
