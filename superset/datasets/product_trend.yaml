sql: |
  SELECT days.* EXCLUDE (day), CAST(day AS TIMESTAMP) AS day, place
  FROM product_days_figure({{ scope() }}) AS days
  JOIN (SELECT goal, product, min(place) AS place FROM opportunities_figure({{ scope() }}) GROUP BY 1, 2) USING (goal, product)
columns:
  goal: VARCHAR
  product: VARCHAR
  place: BIGINT
  day: TIMESTAMP
  sessions: BIGINT
  converted: BIGINT
  gap: DOUBLE
metrics:
  place: MIN(place)
  gap: {expression: MAX(gap), d3format: +.0%}
  conversion: {expression: SUM(converted) / SUM(sessions), d3format: .1%}
