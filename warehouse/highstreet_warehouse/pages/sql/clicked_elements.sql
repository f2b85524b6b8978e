-- A site's element labels, the most clicked first.
CREATE MACRO clicked_elements(for_site) AS TABLE
SELECT page_type, element, sum(clicks)::BIGINT AS clicks
FROM (SELECT signature_key, count(*) AS clicks FROM usage_touches WHERE site = for_site AND clicked GROUP BY ALL)
JOIN element_labels(for_site) USING (signature_key)
GROUP BY ALL
ORDER BY clicks DESC, page_type, element
