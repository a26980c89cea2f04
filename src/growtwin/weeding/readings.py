"""What a robot tells the planner about one cell."""

import numpy as np

# `count` and `height_in` are as the robot found them, before it cleared the cell.
READING = np.dtype(
    [("cell", "i8"), ("time_s", "f8"), ("count", "f8"), ("height_in", "f8"), ("cleared", "?")],
    align=True,
)
