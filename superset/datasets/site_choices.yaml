description: The sites. The one with the latest session is chosen at first.
sql: |
  SELECT site, coalesce(max(epoch_ms(time)), 0) AS last_seen_ms
  FROM sites LEFT JOIN usage_sessions USING (site)
  GROUP BY site
columns: {site: VARCHAR, last_seen_ms: BIGINT}
metrics: {last_seen: MAX(last_seen_ms)}
