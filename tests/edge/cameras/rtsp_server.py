"""GStreamer's RTSP server on loopback, showing a red card. Run by the system's Python.

Arguments: port (0 for any) and password. It prints its port once it is listening.
"""

import sys

import gi

gi.require_version("Gst", "1.0")
gi.require_version("GstRtspServer", "1.0")
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

Gst.init(None)
if not all(Gst.ElementFactory.find(name) for name in ("videotestsrc", "jpegenc", "rtpjpegpay")):
    sys.exit("GStreamer's base and good plug-ins are missing")

factory = GstRtspServer.RTSPMediaFactory()
factory.set_launch(
    "videotestsrc is-live=true pattern=red ! "
    "video/x-raw,format=I420,width=160,height=120,framerate=15/1 ! jpegenc ! rtpjpegpay name=pay0"
)
rights = GstRtspServer.RTSPPermissions()
token = GstRtspServer.RTSPToken()
token.set_string("media.factory.role", "viewer")
for right in ("media.factory.access", "media.factory.construct"):
    rights.add_permission_for_role("viewer", right, True)
factory.set_permissions(rights)
auth = GstRtspServer.RTSPAuth()
auth.add_basic(GstRtspServer.RTSPAuth.make_basic("door", sys.argv[2]), token)

server = GstRtspServer.RTSPServer(address="127.0.0.1", service=sys.argv[1])
server.set_auth(auth)
server.get_mount_points().add_factory("/card", factory)
server.attach(None)
print(server.get_bound_port(), flush=True)
GLib.MainLoop().run()
