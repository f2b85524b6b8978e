CREATE MACRO page_views(for_site, since := NULL, until := NULL, devices := NULL) AS TABLE
SELECT page, count(*) AS views
FROM in_scope('usage_events', for_site, since, until, devices)
WHERE type = 'pageview'
GROUP BY page
