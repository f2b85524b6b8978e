description: The one with the latest session comes first. There is always a row, since a dashboard waits for one.
sql: |
  SELECT coalesce(site, none) AS site, coalesce(last_seen_ms, 0) AS last_seen_ms
  FROM (SELECT '(no site yet)' AS none)
  LEFT JOIN sites ON true
  LEFT JOIN (SELECT site, epoch_ms(max(time)) AS last_seen_ms FROM usage_sessions GROUP BY site) USING (site)
columns: {site: VARCHAR, last_seen_ms: BIGINT}
metrics: {last_seen: MAX(last_seen_ms)}
