"""Code generated from proto/growtwin/v1 by `make proto`."""
