"""Settings, shared records, page identity, URL patterns and site configuration."""
