"""Soft actor-critic: a policy learnt once over many weathers, and then only run."""
