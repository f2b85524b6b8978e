"""How the clickstream pipeline itself is doing."""
