"""Every variant's price: from embedded data where it is complete, otherwise by choosing options in a browser."""
