import pytest
from pydantic import ValidationError

from edge.cameras.settings import CameraSettings, without_secrets
from edge.cameras.sources import is_replay

ADDRESSES = [
    "rtsp://door:sesame@127.0.0.1:554/main",
    "rtsps://door:a@sesame@127.0.0.1/main",
    "rtsp://door:sesame/#?x@127.0.0.1/main",
    "rtsp://127.0.0.1/user=door&password=sesame",
    "rtsp://127.0.0.1?password=a@sesame",
    "rtsp:/door:sesame@127.0.0.1/main",
    "door:sesame@127.0.0.1/main",
    " rtsp://127.0.0.1/password=sesame",
]


@pytest.mark.parametrize("address", ADDRESSES)
def test_a_password_is_never_shown(address):
    settings = CameraSettings(source=address)
    shown = [without_secrets(address), repr(settings), str(settings)]
    for wrong in ({"sorce": address}, {"source": [address]}, {"source": address, "fps": 0}):
        with pytest.raises(ValidationError) as refusal:
            CameraSettings(**wrong)
        shown += [str(refusal.value), repr(refusal.value)]
    assert "sesame" not in "".join(shown)


def test_what_is_no_secret_is_kept():
    assert without_secrets(ADDRESSES[0]) == "rtsp://127.0.0.1:554"
    assert without_secrets("/clips/a@b/12:30.mp4") == "/clips/a@b/12:30.mp4"


@pytest.mark.parametrize(
    "wrong",
    [{"source": ""}, {"source": -1}, {"source": True}, {"rotation": 45}, {"width": 641}],
    ids=str,
)
def test_wrong_values_are_refused(wrong):
    with pytest.raises(ValidationError, match=next(iter(wrong))):
        CameraSettings(**wrong)


def test_every_setting_is_described_and_documented(pytestconfig):
    page = (pytestconfig.rootpath / "docs/cameras.md").read_text()
    for name, field in CameraSettings.model_fields.items():
        assert field.description
        assert f"`{name}`" in page


def test_only_files_and_folders_are_replays():
    live = ["picamera", CameraSettings(source=2).source, "/dev/v4l/by-id/cam", "RTSP://127.0.0.1"]
    replays = ["visit.mp4", "./0", "/dev/shm/frames"]
    assert [source for source in live + replays if is_replay(source)] == replays
