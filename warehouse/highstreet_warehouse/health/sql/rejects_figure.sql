-- Rejects are counted by the minute.
CREATE MACRO rejects_figure(since := NULL, until := NULL) AS TABLE
FROM pipeline_rejects
WHERE (since IS NULL OR time >= since::TIMESTAMPTZ) AND (until IS NULL OR time < until::TIMESTAMPTZ)
