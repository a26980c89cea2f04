"""The reference greenhouse: physics and a tomato crop, calibrated to the Wageningen runs."""
