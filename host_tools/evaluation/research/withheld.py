"""Risk and fairness, on people who were in no training, cohort or calibration."""

import numpy as np

from edge.filters.cohort import discount
from host_tools.evaluation.report import SPLITS, upper_bound
from host_tools.site.settings import DEFAULT_RISK
from host_tools.training.channel_net.corpus import GROUPS, Role, Source
from host_tools.training.channel_net.shipped import Withheld
from host_tools.training.kit import Kit
from host_tools.training.risk import thresholds
from host_tools.training.strangers import stranger_scores

ENROLLED = 200


def large_gallery(withheld: Withheld, kit: Kit) -> dict[str, float]:
    """Enrol 200 people with five photos each, and try everyone else as a stranger."""
    people = withheld.people(Role.CHECK, Source.CELEBA, Source.LFW)
    maps = [withheld.maps(kit.channels, tiles[:5]) for tiles in people]
    gallery, scores, owner = stranger_scores(maps, kit.calibration.cohort, kit.calibration.stack)
    scores[~withheld.apart(people)[owner]] = kit.calibration.usual  # the sets list some twice
    eligible = np.flatnonzero([len(tiles) >= 5 for tiles in people])
    tries, accepts = np.zeros((2, len(people)))
    for seed in range(SPLITS):
        members = np.random.default_rng(seed).choice(eligible, ENROLLED, replace=False)
        limit = thresholds(gallery.only(members.tolist()), kit.calibration, DEFAULT_RISK).still
        stranger = ~np.isin(owner, members)
        np.add.at(tries, owner[stranger], 1)
        at_door = discount(scores[stranger][:, members], kit.calibration.usual)
        np.add.at(accepts, owner[stranger], at_door.max(1) >= limit)
    return {
        "strangers": len(people),
        "accepted": 100 * accepts.sum() / tries.sum(),
        "upper_bound": upper_bound(accepts[tries > 0] / tries[tries > 0]),
    }


def false_matches_by_group(withheld: Withheld, kit: Kit) -> dict[str, float]:
    """Among UTKFace pairs of one sex and group, at the score that passes 0.1% of all those."""
    people, pairs = withheld.people(Role.CHECK, Source.UTKFACE), []
    for label in range(8):
        alike = [tiles for tiles in people if withheld.corpus.group[tiles[0]] == label]
        maps = [withheld.maps(kit.channels, tiles) for tiles in alike]
        scores = stranger_scores(maps, kit.calibration.cohort, kit.calibration.stack)[1]
        pairs.append(scores[withheld.apart(alike)])
    groups = [np.concatenate(pairs[label : label + 2]) for label in range(0, 8, 2)]
    threshold = np.quantile(np.concatenate(groups), 0.999)
    return {name: 100 * np.mean(s >= threshold) for name, s in zip(GROUPS, groups, strict=False)}
