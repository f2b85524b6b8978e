description: One row for each crawl or watchlist run of a shop. Times are in UTC.
sql: |
  SELECT
    site, shop, kind, status, coalesce(reason, '') AS reason, CAST(finished AS TIMESTAMP) AS finished,
    epoch(finished - started) / 60 AS minutes, requests, pages, rendered, products, variants, partly_seen,
    len(missed) AS pages_missed, finished = max(finished) OVER (PARTITION BY shop, kind) AS is_latest
  FROM crawl_runs
  WHERE site = {{ scope('site') }}
    AND coalesce(finished >= {{ scope('since') }}, true) AND coalesce(finished < {{ scope('until') }}, true)
columns:
  site: VARCHAR
  shop: VARCHAR
  kind: VARCHAR
  status: VARCHAR
  reason: VARCHAR
  finished: {type: TIMESTAMP, verbose_name: Finished (UTC)}
  minutes: DOUBLE
  requests: BIGINT
  pages: BIGINT
  rendered: BIGINT
  products: BIGINT
  variants: BIGINT
  partly_seen: BIGINT
  pages_missed: BIGINT
  is_latest: BOOLEAN
metrics:
  runs: COUNT(*)
  products_priced: MAX(products)
  complete: COUNT(*) FILTER (WHERE is_latest AND kind = 'crawl' AND status = 'complete')
  partial: COUNT(*) FILTER (WHERE is_latest AND kind = 'crawl' AND status = 'partial')
  blocked: COUNT(*) FILTER (WHERE is_latest AND kind = 'crawl' AND status = 'blocked')
  failed: COUNT(*) FILTER (WHERE is_latest AND kind = 'crawl' AND status = 'failed')
