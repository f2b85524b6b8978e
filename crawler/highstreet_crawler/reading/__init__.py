"""Pure functions of a page: no network, no browser."""
