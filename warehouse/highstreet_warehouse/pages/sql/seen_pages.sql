-- Each address of a site, with its views and the signatures of the elements that had events on it.
CREATE MACRO seen_pages(for_site) AS TABLE
SELECT address, views, signatures
FROM (
    SELECT
        page,
        count(*) FILTER (type = 'pageview') AS views,
        list(DISTINCT signature) FILTER (signature IS NOT NULL) AS signatures
    FROM usage_events
    WHERE site = for_site
    GROUP BY page
)
JOIN (FROM usage_pages WHERE site = for_site) USING (page)
