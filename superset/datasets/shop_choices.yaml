sql: SELECT site, shop FROM crawl_runs WHERE site = {{ scope('site') }}
columns: {site: VARCHAR, shop: VARCHAR}
