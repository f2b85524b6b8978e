"""Page classifiers, their registry and product matching."""
