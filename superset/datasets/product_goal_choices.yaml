description: There is always a row, since a required filter with no choice blocks a dashboard.
sql: |
  SELECT coalesce(goal, none) AS goal, coalesce(place, 0) AS place
  FROM (SELECT '(no products yet)' AS none) LEFT JOIN product_goals ON site = {{ scope('site') }}
columns: {goal: VARCHAR, place: BIGINT}
metrics: {place: MIN(place)}
