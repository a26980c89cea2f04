"""Streaming digital twins, setpoint planning and robot weeding for growers."""

import os

# ONNX Runtime reads this when it is imported, and otherwise reports its use to its maker.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
