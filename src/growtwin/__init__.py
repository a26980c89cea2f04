"""Streaming digital twins, setpoint planning and robot weeding for growers."""
