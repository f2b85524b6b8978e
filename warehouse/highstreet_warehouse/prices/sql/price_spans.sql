-- The terms of each variant from `since` until `until`, which is null while they still hold.
CREATE VIEW price_spans AS
SELECT * EXCLUDE (listed)
FROM (SELECT *, lead(since) OVER (PARTITION BY site, shop, product, variant ORDER BY since) AS until FROM price_history)
WHERE listed
