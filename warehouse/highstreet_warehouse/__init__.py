"""Delta tables, SQL views and reports."""
