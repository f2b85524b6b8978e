"""What the models see of a page. Nothing here needs a network, a server or torch."""
