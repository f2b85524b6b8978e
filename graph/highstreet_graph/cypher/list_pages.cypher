MATCH (page:Page {site: $site})
RETURN page.key
