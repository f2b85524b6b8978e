MATCH (page:StalePage {site: $site})
RETURN page.key
