description: One row for each page type and tag. Users cannot be added up across rows.
sql: SELECT * FROM audience_figure({{ scope() }})
columns: {label: VARCHAR, kind: VARCHAR, users: BIGINT, active_users: BIGINT, views: BIGINT}
metrics: {users: MAX(users), active_users: SUM(active_users), views: SUM(views)}
