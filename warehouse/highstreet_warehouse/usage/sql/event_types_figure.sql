CREATE MACRO event_types_figure(for_site, since := NULL, until := NULL, devices := NULL) AS TABLE
SELECT type, count(*) AS events, count(DISTINCT "user") AS users, count(DISTINCT session) AS sessions
FROM in_scope('usage_events', for_site, since, until, devices)
GROUP BY type
