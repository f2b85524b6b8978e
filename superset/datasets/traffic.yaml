description: One row for each session, device and quarter of an hour. Times are on the site's clock.
sql: SELECT date_trunc({{ grain() }}, local_time) AS period, * FROM traffic_figure({{ scope() }})
columns:
  period: TIMESTAMP
  local_time: TIMESTAMP
  device: VARCHAR
  source: VARCHAR
  medium: VARCHAR
  campaign: VARCHAR
  user: BIGINT
  session: BIGINT
  bounce: BOOLEAN
  events: INTEGER
metrics:
  events: COALESCE(SUM(events), 0)
  users: COUNT(DISTINCT "user")
  sessions: COUNT(DISTINCT session)
  bounce_rate:
    expression: COUNT(DISTINCT CASE WHEN bounce THEN session END) / NULLIF(COUNT(DISTINCT session), 0)
    d3format: .1%
