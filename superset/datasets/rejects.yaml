description: Hits that were refused, by the minute. Times are in UTC.
sql: SELECT * REPLACE (CAST(time AS TIMESTAMP) AS time) FROM rejects_figure({{ scope('since', 'until') }})
columns: {time: TIMESTAMP, site: VARCHAR, reason: VARCHAR, count: BIGINT}
metrics: {rejects: SUM("count")}
