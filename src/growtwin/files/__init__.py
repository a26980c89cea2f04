"""Tabular files as people save them."""
