"""The weeding service: leases rows to robots."""
