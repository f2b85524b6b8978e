"""Where a rival's price meets the site's own conversion."""
