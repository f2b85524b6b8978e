-- Each page once for its type, and once for each tag.
CREATE MACRO page_labels(for_site) AS TABLE
SELECT page, page_type AS label, 'type' AS kind FROM usage_pages WHERE site = for_site
UNION ALL
SELECT page, unnest(tags), 'tag' FROM usage_pages WHERE site = for_site
