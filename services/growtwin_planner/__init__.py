"""The planner service: plans seasons and emits setpoints a day ahead."""
