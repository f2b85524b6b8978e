"""What the console and the heat maps ask about a site's pages."""
