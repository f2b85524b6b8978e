description: One row for each event.
sql: SELECT type, name, sku, device, "user", session FROM in_scope('usage_events', {{ scope() }})
columns: {type: VARCHAR, name: VARCHAR, sku: {type: VARCHAR, verbose_name: SKU}, device: VARCHAR, user: BIGINT, session: BIGINT}
metrics: {events: COUNT(*), users: COUNT(DISTINCT "user"), sessions: COUNT(DISTINCT session)}
