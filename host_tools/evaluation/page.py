"""A trial as one HTML page that loads nothing else."""

import io
from collections.abc import Iterable, Sequence
from html import escape

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter

from host_tools.evaluation.report import SPLITS, Summary, summary_rows
from host_tools.evaluation.trial import Trial

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
td, th { text-align: left; padding: .2rem 1.5rem .2rem 0; border-bottom: 1px solid #ddd }
table { border-collapse: collapse } svg { width: 100%; height: auto }
"""


def _plots(summary: Summary) -> str:
    figure = Figure((10, 4), layout="constrained")
    det, histogram = figure.subplots(1, 2)
    det.semilogx(*np.transpose(summary.det))
    det.set_yscale("symlog", linthresh=0.1)
    det.set(title="DET curve", xlabel="False accepts, %", ylabel="False rejects, %", ylim=(0, 100))
    det.grid(alpha=0.3)
    for axis in (det.xaxis, det.yaxis):
        axis.set_major_formatter(FormatStrFormatter("%g"))
    for kind in ("impostor", "genuine"):
        counts = np.array(summary.histogram[kind])
        shares = 100 * counts / max(counts.sum(), 1)
        histogram.stairs(shares, summary.histogram["edges"], fill=True, alpha=0.6, label=kind)
    histogram.axvline(summary.threshold, color="black", linestyle="--", label="threshold")
    histogram.set(title="Scores", xlabel="Score", ylabel="Pairs, %")
    histogram.legend()
    svg = io.StringIO()
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return svg.getvalue()[svg.getvalue().index("<svg") :]


def _table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [("th", headers), *(("td", row) for row in rows)]
    cells = ("".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) for tag, row in lines)
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"


def page(trial: Trial, summary: Summary) -> str:
    worst = [
        (p.name, f"{p.missed:.0f}%", "" if p.best_impostor is None else f"{p.best_impostor:.1f}")
        for p in summary.worst_people
    ]
    refused = _table(("Files that were not used",), [(line,) for line in trial.refused])
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Macegate evaluation</title><style>{_STYLE}</style>
<h1>Macegate evaluation</h1>
<p>Each probe is one frame. A face that was not found counts as an error. "Half enrolled" pools
{SPLITS} seeded splits, in which the other half are strangers.</p>
{_table(("Measure", "Value"), summary_rows(summary))}
{_plots(summary)}
<h2>The worst people</h2>
{_table(("Name", "Probes missed", "Best score of anyone else"), worst)}
{f"<h2>Refused</h2>{refused}" if trial.refused else ""}
</html>
"""
