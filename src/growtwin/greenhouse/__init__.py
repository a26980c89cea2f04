"""One greenhouse: its season table, its economics and the two models of it."""
