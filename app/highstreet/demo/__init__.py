"""Simulated shops and shoppers, for `highstreet demo` and for tests."""
