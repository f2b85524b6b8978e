description: One row for each page type and element label. Users cannot be added up across rows.
sql: SELECT * FROM elements_figure({{ scope() }})
columns:
  page_type: VARCHAR
  element: VARCHAR
  selector: VARCHAR
  events: BIGINT
  users: BIGINT
  clicks: BIGINT
  rage_clicks: BIGINT
  dead_clicks: BIGINT
metrics:
  events: SUM(events)
  users: MAX(users)
  clicks: SUM(clicks)
  rage_clicks: SUM(rage_clicks)
  dead_clicks: SUM(dead_clicks)
