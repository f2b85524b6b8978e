-- Exact at any bounds: whole quarters come from the slices table, and the range's two edges from the facts.
CREATE MACRO slices_in_scope(for_site, since, until, devices) AS TABLE
WITH unsliced AS (
    FROM events_with_session(for_site, since, least(next_quarter(since), until::TIMESTAMPTZ), devices)
    WHERE since IS NOT NULL
    UNION ALL
    FROM events_with_session(for_site, greatest(quarter_of(until::TIMESTAMPTZ), next_quarter(since)), until, devices)
    WHERE until IS NOT NULL
)
SELECT * EXCLUDE (site)
FROM in_scope('usage_slices', for_site, since, quarter_of(until::TIMESTAMPTZ), devices)
UNION ALL BY NAME
FROM slices_of('unsliced')
