CREATE MACRO flow_figure(for_site, since := NULL, until := NULL, devices := NULL) AS TABLE
SELECT source, target, count(*) AS moves, count(*) / sum(count(*)) OVER (PARTITION BY source) AS share
FROM in_scope('usage_moves', for_site, since, until, devices)
WHERE target IS NOT NULL
GROUP BY source, target
