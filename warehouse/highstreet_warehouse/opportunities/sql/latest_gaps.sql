-- Each product's comparison as it last stood, and the change that its conversion is compared across: the start of the
-- present undercut or, where that was not seen, the last change of the cheapest rival's price.
CREATE MACRO latest_gaps(for_site, until := NULL) AS TABLE
WITH steps AS (
    SELECT
        *,
        coalesce(gap > 0, false) AS undercut,
        undercut AND NOT lag(undercut, 1, false) OVER by_day AS begins,
        lag(day) OVER by_day IS NOT NULL AS has_before,
        rival_price <> lag(rival_price) OVER by_day AND variant_name = lag(variant_name) OVER by_day AS rival_moved,
        gap > coalesce(lag(gap) OVER by_day, 0) AS widened
    FROM price_gaps
    WHERE site = for_site AND (until IS NULL OR day <= site_day(for_site, until::TIMESTAMPTZ - INTERVAL 1 MICROSECOND))
    WINDOW by_day AS (PARTITION BY own_product ORDER BY day)
),
latest AS (
    SELECT
        *,
        if(undercut, max(day) FILTER (begins) OVER whole, NULL) AS undercut_since,
        coalesce(
            if(undercut, max(day) FILTER (begins AND has_before) OVER whole, NULL),
            max(day) FILTER (rival_moved) OVER whole
        ) AS changed_on
    FROM steps
    WINDOW whole AS (PARTITION BY own_product)
)
SELECT
    * EXCLUDE (begins, has_before, rival_moved, widened),
    undercut AND coalesce(bool_or(widened AND day = changed_on) OVER (PARTITION BY own_product), false) AS got_dearer
FROM latest
QUALIFY day = max(day) OVER (PARTITION BY own_product)
