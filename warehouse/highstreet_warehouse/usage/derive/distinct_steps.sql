SELECT DISTINCT ON (step) page_type, tags, type, name, chain FROM steps ORDER BY step
