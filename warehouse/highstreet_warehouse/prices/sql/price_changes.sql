-- Every change of a variant: up, down, new, delisted, out of stock or back in stock. One moment can hold two of them.
-- What a shop's first crawl found is not new, and prices in different currencies are not compared.
CREATE VIEW price_changes AS
WITH steps AS (
    SELECT
        *,
        lag(listed) OVER in_order AS was_listed,
        lag(availability) OVER in_order AS was_availability,
        lag(price IGNORE NULLS) OVER in_order AS old_price,
        lag(CASE WHEN price IS NOT NULL THEN coalesce(currency, '') END IGNORE NULLS) OVER in_order AS old_currency
    FROM price_history
    WINDOW in_order AS (PARTITION BY site, variant ORDER BY since)
),

first_crawls AS (
    SELECT site, shop, min(finished) AS finished FROM crawl_runs WHERE kind = 'crawl' AND variants > 0 GROUP BY ALL
),

changes AS (
    SELECT
        steps.*,
        unnest([
            CASE
                WHEN NOT listed THEN 'delisted'
                WHEN NOT was_listed OR (was_listed IS NULL AND since > first_crawls.finished) THEN 'new'
                WHEN was_listed AND availability = 'OutOfStock' AND was_availability IS DISTINCT FROM 'OutOfStock'
                    THEN 'out of stock'
                WHEN availability = 'InStock' AND was_availability = 'OutOfStock' THEN 'back in stock'
            END,
            CASE
                WHEN NOT listed OR old_currency <> coalesce(currency, '') THEN NULL
                WHEN price > old_price THEN 'up'
                WHEN price < old_price THEN 'down'
            END
        ]) AS change
    FROM steps LEFT JOIN first_crawls USING (site, shop)
)

SELECT
    site, changes.shop, changes.product, variant, since AS time, change, offers.name, offers.variant_name, offers.url,
    old_price, changes.price, changes.currency,
    CASE WHEN change IN ('up', 'down') THEN changes.price::DOUBLE / nullif(old_price, 0)::DOUBLE - 1 END AS change_share
FROM changes JOIN price_offers AS offers USING (site, variant)
WHERE change IS NOT NULL
