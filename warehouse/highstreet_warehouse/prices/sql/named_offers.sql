-- A site's offers, each with a name that no other product of its shop has.
CREATE MACRO named_offers(for_site) AS TABLE
SELECT
    *,
    CASE
        WHEN name IS NULL THEN url
        WHEN min(product) OVER namesakes = max(product) OVER namesakes THEN name
        ELSE name || ' (' || regexp_replace(url, '^\w+://[^/]+', '') || ')'
    END AS product_name
FROM price_offers
WHERE site = for_site
WINDOW namesakes AS (PARTITION BY shop, name)
