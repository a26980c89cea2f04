"""Searching the twin for the setpoints that earn the most."""
