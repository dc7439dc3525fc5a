"""The models that a site works with: its face finder, its channels and their calibration."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from edge.access.person import Person
from edge.arrays import Floats
from edge.bundle import Bundle
from edge.errors import MacegateError
from edge.faces.detect import FaceFinder
from edge.filters.channels import GREY_FACE, Channels, Sidecar, unit
from edge.filters.gallery import Gallery
from edge.models import builtin
from host_tools.site.portraits import Portrait
from host_tools.training.calibration import Calibration
from host_tools.training.risk import thresholds
from host_tools.training.template import Template, gallery_of, make_template, one_person

KIT_FILES = ("finder", "network", "sidecar", "calibration", "fitted")
_SHIPPED_CALIBRATIONS = ("learned.npz", "pixels.npz", "intel-0095.npz")
_SOMEONE_ELSE_RARITY = 2.5


@dataclass(frozen=True, eq=False)
class Study:
    """What one person's portraits come to."""

    template: Template
    typical: Floats
    """Maps that stand for the person, to try against other people's templates."""
    left_out: list[Portrait]
    """These seem to show someone else."""
    agreement: float | None


class Kit:
    """``file`` gives what ``model_files`` chose, by name. What it lacks is built in."""

    def __init__(self, file: Callable[[str], bytes | None]) -> None:
        self.finder_model = file("finder") or builtin("finder.onnx")
        network, sidecar = file("network"), file("sidecar")
        self.network = builtin("learned.onnx") if network is None else network or None
        self._sidecar = Sidecar.parse(sidecar, "The sidecar") if sidecar else GREY_FACE
        self._own_calibration = file("calibration")
        self._fitted = file("fitted")
        self.non_commercial = network is None or self._own_calibration is None

    @cached_property
    def finder(self) -> FaceFinder:
        return FaceFinder(self.finder_model)

    @cached_property
    def channels(self) -> Channels:
        return Channels(self.network, self._sidecar)

    @cached_property
    def _calibration(self) -> Calibration | None:
        own = [self._own_calibration] if self._own_calibration else []
        known = map(Calibration.from_bytes, own + [builtin(n) for n in _SHIPPED_CALIBRATIONS])
        base = next((found for found in known if found.fits(self.channels.witness)), None)
        fitted = Calibration.from_bytes(self._fitted) if self._fitted else None
        return fitted if base and fitted and fitted.stems_from(base) else base

    @property
    def calibrated(self) -> bool:
        return self._calibration is not None

    @property
    def calibration(self) -> Calibration:
        if self._calibration is None:
            raise MacegateError(
                "Nothing is known of how strangers score with this face network, so no threshold "
                "can be set; run `macegate set --strangers DIR` on a folder of other people."
            )
        return self._calibration

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever a template made with this kit would."""
        digest = hashlib.sha256(self.network or b"")
        digest.update(self._sidecar.to_json())
        if self._calibration:
            digest.update(self._calibration.tail.tobytes() + self._calibration.stack)
        return digest.hexdigest()

    def study(self, portraits: Sequence[Portrait]) -> Study:
        maps = np.array([self.channels.maps(p.picture, p.points) for p in portraits])
        cohort = self.calibration.cohort
        kept, agreement = one_person(maps, cohort, self.calibration.score_at(_SOMEONE_ELSE_RARITY))
        left_out = [portrait for i, portrait in enumerate(portraits) if i not in kept]
        typical = unit(maps[kept].mean(0), None) if cohort else maps[0]
        return Study(make_template(maps[kept], cohort), typical, left_out, agreement)

    def gallery(self, templates: Sequence[Template]) -> Gallery:
        calibration = self.calibration
        plain = gallery_of(templates, calibration.cohort, self.channels.shape, calibration.stack)
        return replace(plain, usual=calibration.usual)

    def bundle(
        self, version: int, people: Sequence[Person], templates: Sequence[Template], risk: float
    ) -> Bundle:
        gallery = self.gallery(templates)
        return Bundle(
            version=version,
            finder=self.finder_model,
            network=self.network,
            sidecar=self._sidecar,
            shape=self.channels.shape,
            thresholds=thresholds(gallery, self.calibration, risk),
            people=tuple(people),
            gallery=gallery,
        )
