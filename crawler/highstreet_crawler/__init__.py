"""Spiders, page reading and the variant scraper."""
