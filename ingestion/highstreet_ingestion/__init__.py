"""The collector, file import, Kafka and landing in the lake."""
