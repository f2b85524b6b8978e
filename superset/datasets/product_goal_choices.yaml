sql: SELECT site, goal, place FROM product_goals
columns: {site: VARCHAR, goal: VARCHAR, place: BIGINT}
metrics:
  place: MIN(place)
