"""What a trial's scores come to. Rates are in percent."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv

from edge.access.verdict import match
from edge.schema import Schema
from host_tools.evaluation.metrics import ErrorCurve
from host_tools.evaluation.trial import Trial

SPLITS = 20
_WORST = 5


class OpenSet(Schema):
    """The door's decisions on single frames, at the site's risk."""

    members_accepted: float | None
    wrong_person: float | None
    strangers_accepted: float | None
    strangers_upper_bound: float | None
    """At 95%, counting each stranger as one trial however many pictures show them."""
    strangers: int


class WorstPerson(Schema):
    name: str
    missed: float
    """Their probes that the door does not accept."""
    best_impostor: float | None


class Summary(Schema):
    people: int
    probes: int
    not_judged: int
    eer: float
    vr: float
    risk: float
    threshold: float
    open_set: OpenSet
    half_enrolled: OpenSet
    """Over seeded splits, each of which enrols a random half and makes strangers of the rest."""
    worst_people: list[WorstPerson]
    det: list[tuple[float, float]]
    """False accepts and false rejects."""
    histogram: dict[str, list[float]]


def _accepted_as(trial: Trial, enrolled: NDArray[np.int64], risk: float) -> NDArray[np.str_]:
    """The name under which each probe gets in, or nothing."""
    limits = trial.thresholds(enrolled, risk)
    scores = np.maximum(trial.among(enrolled), -1e9)
    places = (match(row, limits.still, limits.lead).person for row in scores)
    return np.array(["" if place is None else trial.members[enrolled[place]] for place in places])


def open_set(trial: Trial, galleries: list[NDArray[np.int64]], risk: float) -> OpenSet:
    names = np.concatenate([_accepted_as(trial, g, risk) for g in galleries])
    member = np.concatenate([np.isin(trial.shown, np.array(trial.members)[g]) for g in galleries])
    shown = np.tile(trial.shown, len(galleries))
    got_in = names != ""
    stranger = np.unique(shown[~member], return_inverse=True)[1]
    shares = np.bincount(stranger, got_in[~member]) / np.bincount(stranger)
    return OpenSet(
        members_accepted=_percent((names == shown)[member]),
        wrong_person=_percent((got_in & (names != shown))[member]),
        strangers_accepted=_percent(got_in[~member]),
        strangers_upper_bound=upper_bound(shares) if len(shares) else None,
        strangers=len(shares),
    )


def upper_bound(shares: NDArray[np.float64]) -> float:
    """Clopper and Pearson's at 95%. Each person is one trial, passed by their share of accepts."""
    passed = shares.sum()
    return 100 * float(betaincinv(passed + 1, max(len(shares) - passed, 1e-9), 0.95))


def _percent(outcomes: NDArray[np.bool_]) -> float | None:
    return 100 * float(outcomes.mean()) if len(outcomes) else None


def _worst_people(trial: Trial, names: NDArray[np.str_]) -> list[WorstPerson]:
    people = []
    for own, scores, name in zip(trial.genuine.T, trial.scores.T, trial.members, strict=True):
        if (missed := _percent(names[own] != name)) is not None:
            best = scores[~own].max(initial=-np.inf)
            impostor = float(best) if np.isfinite(best) else None
            people.append(WorstPerson(name=name, missed=missed, best_impostor=impostor))
    return sorted(people, key=lambda p: (p.missed, p.best_impostor or 0), reverse=True)[:_WORST]


def summarise(trial: Trial, risk: float) -> Summary:
    genuine, impostor = trial.scores[trial.genuine], trial.scores[~trial.genuine]
    curve, everyone = ErrorCurve.of(genuine, impostor), np.arange(len(trial.members))
    half = max(len(everyone) // 2, 1)
    halves = [np.random.default_rng(seed).permutation(everyone)[:half] for seed in range(SPLITS)]
    edges = np.histogram_bin_edges(trial.scores[np.isfinite(trial.scores)], 60)
    fars = np.geomspace(100 / len(impostor), 50, 60)
    return Summary(
        people=len(everyone),
        probes=len(trial.shown),
        not_judged=int(np.isinf(trial.scores).all(1).sum()),
        eer=curve.eer,
        vr=curve.vr,
        risk=risk,
        threshold=trial.thresholds(everyone, risk).still,
        open_set=open_set(trial, [everyone], risk),
        half_enrolled=open_set(trial, halves, risk),
        worst_people=_worst_people(trial, _accepted_as(trial, everyone, risk)),
        det=[(far, curve.frr_at(far)) for far in fars],
        histogram={
            "edges": edges.tolist(),
            "genuine": np.histogram(genuine, edges)[0].tolist(),
            "impostor": np.histogram(impostor, edges)[0].tolist(),
        },
    )


def summary_rows(summary: Summary) -> list[tuple[str, str]]:
    rows = [
        ("People enrolled", str(summary.people)),
        ("Probes", f"{summary.probes}, of which {summary.not_judged} had no usable face"),
        ("Equal error rate", f"{summary.eer:.2f}%"),
        ("Verification rate at 0.1% false accepts", f"{summary.vr:.1f}%"),
        ("Risk", f"{summary.risk:g}%, which accepts from a score of {summary.threshold:.1f}"),
    ]
    for title, result in (("All", summary.open_set), ("Half", summary.half_enrolled)):
        rates = {
            "members accepted": result.members_accepted,
            "members taken for another": result.wrong_person,
            "strangers accepted": result.strangers_accepted,
            f"95% bound, from {result.strangers} strangers": result.strangers_upper_bound,
        }
        rows += [(f"{title} enrolled: {k}", f"{v:.2f}%") for k, v in rates.items() if v is not None]
    worst = (f"{p.name} ({p.missed:.0f}%)" for p in summary.worst_people if p.missed)
    return [*rows, ("Most often missed", ", ".join(worst) or "nobody")]
