description: Hits that were refused, by the minute. Times are in UTC.
sql: |
  SELECT CAST(time AS TIMESTAMP) AS time, coalesce(site, '') AS site, coalesce(reason, none) AS reason, "count"
  FROM (SELECT '(nothing was rejected)' AS none) LEFT JOIN rejects_figure({{ scope('since', 'until') }}) ON true
columns: {time: TIMESTAMP, site: VARCHAR, reason: VARCHAR, count: BIGINT}
metrics: {rejects: 'COALESCE(SUM("count"), 0)'}
