"""The metrics service: topics in, Prometheus metrics out."""
