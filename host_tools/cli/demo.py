"""``demo``."""

from dataclasses import asdict

from edge.errors import MacegateError
from host_tools.cli.output import JsonFlag, emit, note, say


def demo(as_json: JsonFlag = False) -> None:
    """Run the whole job on this machine, with no camera or broker. Example: macegate demo"""
    from host_tools.demo.story import run_demo

    visits = []
    for visit in run_demo(note):
        visits.append(visit)
        who = f"{'member' if visit.member else 'stranger'} {visit.visitor}"
        answer = f"{visit.decision} {visit.person or visit.reason}"
        line = f"{who:<14} -> {answer:<18} score {visit.score or 0:5.1f}"
        (note if as_json else say)(f"{line}  {'right' if visit.right else 'WRONG'}")
    right = sum(visit.right for visit in visits)
    if as_json:
        emit({"visits": [asdict(v) for v in visits], "right": right, "wrong": len(visits) - right})
    else:
        say(f"{right} right, {len(visits) - right} wrong.")
    if any(visit.person not in (None, visit.visitor) for visit in visits):
        raise MacegateError("The door accepted the wrong person; please report this as a fault.")
