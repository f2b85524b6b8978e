-- Facts with what the slices know of their whole session, such as its traffic source.
CREATE MACRO events_with_session(for_site, since, until, devices) AS TABLE
SELECT facts.*, source, medium, campaign, bounce, split, skew_ms
FROM in_scope('usage_events', for_site, since, until, devices) AS facts
JOIN in_scope('usage_slices', for_site, quarter_of(since::TIMESTAMPTZ), until, devices) AS slices
    ON slices.session = facts.session AND slices.device = facts.device AND slices.time = quarter_of(facts.time)
