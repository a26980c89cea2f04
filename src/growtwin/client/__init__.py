"""Talking to the services: their RPCs, their topics, and the MQTT bridge."""
