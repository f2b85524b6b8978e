description: The pages that gave no price in each shop's latest runs.
sql: |
  SELECT site, shop, page.url, page.reason
  FROM (
    SELECT site, shop, unnest(missed) AS page
    FROM (
      FROM crawl_runs WHERE site = {{ scope('site') }}
      QUALIFY finished = max(finished) OVER (PARTITION BY shop, kind)
    )
  )
columns: {site: VARCHAR, shop: VARCHAR, url: VARCHAR, reason: VARCHAR}
metrics: {pages: COUNT(*), example: MIN(url)}
