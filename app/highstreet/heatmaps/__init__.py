"""Clicks and scroll depth over screenshots of a site's own pages."""
