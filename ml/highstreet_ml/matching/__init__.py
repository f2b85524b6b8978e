"""Finds the same product in two shops."""
