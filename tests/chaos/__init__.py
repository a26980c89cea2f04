"""A season under faults on Apache Kafka, and the audit of what came out."""
