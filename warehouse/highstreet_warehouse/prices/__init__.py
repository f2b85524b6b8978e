"""What shops asked for each variant, over time."""
