sql: SELECT * FROM event_types_figure({{ scope() }})
columns: {type: VARCHAR, events: BIGINT, users: BIGINT, sessions: BIGINT}
metrics: {events: SUM(events)}
