"""Brokers and services as processes on this machine, for the demo and the tests."""
