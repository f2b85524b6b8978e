-- The events on pages of one type.
CREATE MACRO events_on_type(for_site, for_type, since, until, devices) AS TABLE
FROM in_scope('usage_events', for_site, since, until, devices)
SEMI JOIN (FROM usage_pages WHERE site = for_site AND page_type = for_type) USING (page)
