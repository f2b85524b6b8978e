-- For each page type and device, the three addresses that most users saw. One shopper's order is seen by one user.
CREATE MACRO pages_to_photograph(for_site) AS TABLE
SELECT page_type, device, sum(users)::BIGINT AS users, list(address ORDER BY users DESC, address)[:3] AS addresses
FROM (
    SELECT page, device, count(DISTINCT "user") AS users
    FROM usage_events
    WHERE site = for_site AND type = 'pageview'
    GROUP BY ALL
)
JOIN (FROM usage_pages WHERE site = for_site) USING (page)
GROUP BY page_type, device
ORDER BY users DESC, page_type, device
