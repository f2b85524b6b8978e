-- Prices in different currencies are compared only where the user gives a rate for both.
WITH matched AS (FROM variant_matches WHERE site = $site),

terms AS (
    -- As they stood at the end of each day on which they changed.
    SELECT variant, timezone($zone, since)::DATE AS day, price, currency, availability, listed
    FROM price_history WHERE site = $site
    QUALIFY row_number() OVER (PARTITION BY variant, timezone($zone, since)::DATE ORDER BY since DESC) = 1
),

moments AS (
    SELECT own_product, day FROM matched JOIN terms ON terms.variant = matched.own_variant
    UNION SELECT own_product, day FROM matched JOIN terms USING (variant)
),

compared AS (
    SELECT
        own_product, moments.day, own_variant, matched.variant, own.price, own.currency,
        CASE WHEN own.listed AND theirs.listed AND theirs.availability IS DISTINCT FROM 'OutOfStock' THEN
            round(theirs.price * factor * if(theirs.currency = own.currency, 1, their_rate.rate / own_rate.rate), 4)
        END AS rival_price
    FROM moments JOIN matched USING (own_product)
    ASOF JOIN terms AS own ON own.variant = matched.own_variant AND own.day <= moments.day
    ASOF JOIN terms AS theirs ON theirs.variant = matched.variant AND theirs.day <= moments.day
    LEFT JOIN rates AS own_rate ON own_rate.currency = own.currency
    LEFT JOIN rates AS their_rate ON their_rate.currency = theirs.currency
),

widest AS (
    SELECT *, round(price::DOUBLE / nullif(rival_price, 0) - 1, 6) AS gap FROM compared
    QUALIFY row_number() OVER (PARTITION BY own_product, day ORDER BY gap DESC NULLS LAST, own_variant, variant) = 1
)

SELECT
    own_product, day, own.variant_name, widest.price, widest.currency, theirs.shop AS rival, theirs.url AS rival_url,
    rival_price::DECIMAL(18, 4) AS rival_price, theirs.observed AS rival_seen, gap
FROM widest
JOIN price_offers AS own ON own.site = $site AND own.variant = own_variant
LEFT JOIN price_offers AS theirs ON theirs.site = $site AND theirs.variant = if(gap IS NULL, NULL, widest.variant)
