"""Simulated devices that use the services as real ones would."""
