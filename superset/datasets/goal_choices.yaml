sql: SELECT site, unnest(goals).name AS goal, generate_subscripts(goals, 1) AS number FROM sites
columns: {site: VARCHAR, goal: VARCHAR, number: BIGINT}
metrics: {place: MIN(number)}
