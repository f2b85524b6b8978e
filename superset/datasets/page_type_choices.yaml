sql: SELECT site, unnest(page_types) AS page_type FROM sites
columns: {site: VARCHAR, page_type: VARCHAR}
