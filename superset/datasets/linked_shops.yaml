description: Other sites that the crawled shops link to. They are never followed.
sql: SELECT site, shop, unnest(candidate_rivals) AS host FROM crawl_runs WHERE site = {{ scope('site') }}
columns: {site: VARCHAR, shop: VARCHAR, host: VARCHAR}
metrics: {linked_from: {expression: COUNT(DISTINCT shop), verbose_name: Shops that link to it}}
