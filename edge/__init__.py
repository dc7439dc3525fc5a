"""Everything that a door needs. Nothing here imports ``host_tools``."""

import os

# onnxruntime reports to its maker unless this is set before it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
