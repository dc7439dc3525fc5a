"""A bundle's models, loaded and ready to score faces."""

from edge.access.person import Person
from edge.access.reasons import Reason
from edge.access.verdict import Verdict, match
from edge.arrays import Floats, Picture
from edge.bundle import Bundle
from edge.faces.detect import FaceFinder
from edge.faces.quality import Flaw, flaw_of, inspect
from edge.filters.channels import GREY_FACE, Channels


class Judge:
    def __init__(self, bundle: Bundle) -> None:
        self.version = bundle.version
        self.people = bundle.people
        self.gallery = bundle.gallery
        self.thresholds = bundle.thresholds
        self.finder = FaceFinder(bundle.finder)
        self.channels = Channels(bundle.network, bundle.sidecar)
        self._takes_grey_face = bundle.sidecar == GREY_FACE

    def convert(self, picture: Picture) -> Picture:
        """The picture without colour, if no model needs it, so that each warp costs less."""
        return self.finder.convert(picture) if self.channels.sidecar.colour == "grey" else picture

    def examine(self, picture: Picture, points: Floats) -> Floats | Reason:
        """The maps of the face at ``points``, or why it is not fit to judge."""
        face = inspect(picture, points)
        if isinstance(face, Flaw):
            return Reason(face)
        if self._takes_grey_face:
            return self.channels.maps_of_face(face)
        return self.channels.maps(picture, points)

    def still(self, picture: Picture) -> Verdict:
        """Judge one picture, on the match of its largest face alone."""
        faces = self.finder.search(picture)
        if not faces:
            return Verdict(Reason.NO_FACE)
        scores = self.gallery.scores(self.channels.maps(picture, faces[0].points))
        verdict = match(scores, self.thresholds.still, self.thresholds.lead)
        flaw = flaw_of(picture, faces[0].points)
        return Verdict(Reason(flaw), verdict.scores) if flaw else verdict

    def accepted(self, verdict: Verdict) -> Person | None:
        return None if verdict.person is None else self.people[verdict.person]
