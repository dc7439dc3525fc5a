"""The host's side: enrol people, train their filters, and push them to the doors."""

import edge  # noqa: F401  (switches onnxruntime's telemetry off before anything can import it)
