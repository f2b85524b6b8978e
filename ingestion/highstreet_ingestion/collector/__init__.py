"""The HTTP service that takes hits from browsers and answers once Kafka holds them."""
