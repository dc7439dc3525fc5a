"""``init`` and ``set``."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from edge.errors import MacegateError
from host_tools.cli import options
from host_tools.cli.output import JsonFlag, emit, note, progress, say

if TYPE_CHECKING:
    from host_tools.site.settings import Settings

Files = dict[str, bytes | None]
_Broker = Annotated[
    str | None, typer.Option(metavar="URL", help="The MQTT broker; mqtt://localhost:1883 at first.")
]
_Ca = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The certificate that vouches for the broker.")
]
_Plain = Annotated[
    bool, typer.Option("--allow-plain", help="Allow a broker without TLS beyond this machine.")
]
_Zone = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="Of hours and days, as Europe/London; this machine's at first."
    ),
]
_TERMS = (
    "The built-in channels and the shipped calibrations come from research sets whose terms bar "
    "commercial use. For that, bring your own network and calibration, with YuNet: "
    "`macegate set --channels FILE --strangers DIR --detector yunet`."
)


def init(
    context: typer.Context,
    broker: _Broker = None,
    channels: options.Channels = None,
    detector: options.Detector = None,
    strangers: options.Strangers = None,
    risk: options.Risk = None,
    time_zone: _Zone = None,
    broker_user: options.BrokerUser = None,
    broker_password_file: options.BrokerPasswordFile = None,
    broker_ca: _Ca = None,
    allow_plain: _Plain = False,
    as_json: JsonFlag = False,
) -> None:
    """Start a new site. Example: macegate init --broker mqtts://hub.local"""
    from edge.crypto import new_key
    from host_tools.site.settings import DEFAULT_BROKER
    from host_tools.site.store import create_site

    account = options.credentials(broker_user, broker_password_file)
    blank = {"private_key": new_key(), "broker": {"url": DEFAULT_BROKER}}
    changes = _broker(broker, account, broker_ca, allow_plain)
    settings = _settings(blank, changes, risk, None, time_zone or _local_zone())
    files = model_files(Files().get, channels, detector, strangers) | {
        "settings": settings.to_json()
    }
    create_site(context.obj, files)
    _report(context.obj, settings, files.get, as_json, "macegate enroll NAME PHOTOS...")


def change(
    context: typer.Context,
    broker: _Broker = None,
    channels: options.Channels = None,
    detector: options.Detector = None,
    strangers: options.Strangers = None,
    risk: options.Risk = None,
    time_zone: _Zone = None,
    keep_days: Annotated[
        int | None, typer.Option(metavar="N", help="How long events are kept; 90 at first.")
    ] = None,
    broker_user: options.BrokerUser = None,
    broker_password_file: options.BrokerPasswordFile = None,
    broker_ca: _Ca = None,
    allow_plain: _Plain = False,
    as_json: JsonFlag = False,
) -> None:
    """Show or change the site's settings. Example: macegate set --risk 0.01"""
    from host_tools.site.settings import settings_of
    from host_tools.site.store import open_site

    account = options.credentials(broker_user, broker_password_file)
    with open_site(context.obj, exclusive=True) as site:
        changes = _broker(broker, account, broker_ca, allow_plain)
        settings = _settings(settings_of(site).model_dump(), changes, risk, keep_days, time_zone)
        files = model_files(site.file, channels, detector, strangers)
        site.put_files(files | {"settings": settings.to_json()})
        _report(context.obj, settings, site.file, as_json, "macegate push")


def _local_zone() -> str:
    from tzlocal import get_localzone_name

    try:
        return get_localzone_name() or "UTC"
    except (LookupError, ValueError):
        raise MacegateError("This machine's time zone is unclear; give --time-zone.") from None


def _broker(
    url: str | None, account: dict[str, str], ca: Path | None, allow_plain: bool
) -> dict[str, object]:
    """Leave to use a plain connection is given for one address, and goes with it."""
    changes: dict[str, object] = {"url": url, "allow_plain": allow_plain} if url else {}
    return changes | account | ({"ca": ca.read_text("ascii", "replace")} if ca else {})


def _settings(
    old: dict[str, Any],
    broker: dict[str, object],
    risk: str | None,
    keep_days: int | None,
    zone: str | None,
) -> "Settings":
    from edge.access.person import timezone_named
    from host_tools.site.settings import Settings

    new = {
        "risk": None if risk is None else options.percent(risk),
        "keep_days": keep_days,
        "time_zone": None if zone is None else timezone_named(zone),
    }
    merged = old | {key: value for key, value in new.items() if value is not None}
    return Settings.parse(merged | {"broker": old["broker"] | broker}, "The settings")


def model_files(
    held: Callable[[str], bytes | None],
    channels: str | None,
    detector: str | None,
    strangers: Path | None,
) -> Files:
    """The files that these options replace among those ``held``."""
    from host_tools.training.kit import Kit
    from host_tools.training.model_files import channel_files, finder_files

    files = (channel_files(channels) if channels else {}) | (
        finder_files(detector) if detector else {}
    )
    if strangers:
        from host_tools.training.strangers import calibrate_from

        kit = Kit(lambda name: files[name] if name in files else held(name))
        measured = calibrate_from(
            strangers, kit.finder, kit.channels, lambda people: progress(people, "Calibrating")
        )
        files["calibration"] = measured.to_bytes()
    return files


def _report(
    folder: Path,
    settings: "Settings",
    file: Callable[[str], bytes | None],
    as_json: bool,
    next_step: str,
) -> None:
    from host_tools.training.kit import Kit

    kit = Kit(file)
    shown = {
        "site": str(folder.absolute()),
        "broker": settings.broker.url,
        "channels": {None: "learned", b"": "pixels"}.get(file("network"), "file"),
        "detector": "file" if file("finder") else "builtin",
        "calibrated": kit.calibrated,
        "risk": settings.risk,
        "keep_days": settings.keep_days,
        "time_zone": settings.time_zone,
    }
    if as_json:
        emit(shown)
    else:
        say("\n".join(f"{key}: {value}{'%' * (key == 'risk')}" for key, value in shown.items()))
    if not kit.calibrated:
        next_step = "macegate set --strangers DIR, as this network has no calibration yet"
    elif kit.non_commercial:
        note(_TERMS)
    note(f"Next: {next_step}")
