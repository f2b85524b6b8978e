-- Each quarter of an hour that has events, on the site's own clock. Converting every row would be slow.
CREATE MACRO local_quarters(for_site, since, until) AS TABLE
SELECT quarter, timezone((SELECT timezone FROM sites WHERE site = for_site), quarter) AS local_time
FROM (SELECT DISTINCT time AS quarter FROM in_scope('usage_slices', for_site, quarter_of(since::TIMESTAMPTZ), until, NULL))
