-- A batch holds every site's events, so it belongs to none.
CREATE MACRO batches_figure(since := NULL, until := NULL) AS TABLE
FROM pipeline_batches
WHERE (since IS NULL OR finished >= since::TIMESTAMPTZ) AND (until IS NULL OR finished < until::TIMESTAMPTZ)
