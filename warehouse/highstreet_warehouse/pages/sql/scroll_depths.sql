-- How many visits got how far down a page. A visit is one session on one page.
CREATE MACRO scroll_depths(for_site, for_type, since, until, devices) AS TABLE
SELECT percent, count(*) AS visits
FROM (
    SELECT max(scroll_percent) AS percent
    FROM events_on_type(for_site, for_type, since, until, devices)
    WHERE scroll_percent IS NOT NULL
    GROUP BY session, page
)
GROUP BY percent
