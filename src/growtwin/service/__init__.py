"""What every service shares: settings, Kafka, gRPC, health and logging."""
