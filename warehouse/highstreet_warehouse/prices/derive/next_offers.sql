-- A shop's offers after one more run, each with the time at which its terms changed in that run, if they did.
-- `known` holds the offers before the run, `seen` the run's observations and `this_run` the run itself.
WITH newer AS (
    SELECT
        seen.* EXCLUDE (run, day),
        true AS listed,
        coalesce(known.first_seen, seen.observed) AS first_seen,
        CASE
            WHEN known.listed IS NOT TRUE
                OR (seen.price, seen.list_price, seen.currency, seen.availability, seen.market, seen.tax_included, seen.shipping)
                IS DISTINCT FROM
                (known.price, known.list_price, known.currency, known.availability, known.market, known.tax_included, known.shipping)
            THEN seen.observed
        END AS since
    FROM seen LEFT JOIN known USING (variant)
    WHERE known.observed IS NULL OR seen.observed > known.observed
),

pages AS (
    SELECT product, bool_and(all_variants_seen) AS settles FROM seen GROUP BY product
    UNION ALL
    SELECT product, bool_and(gone) FROM (SELECT unnest(missed, recursive := true) FROM this_run)
    WHERE product NOT IN (SELECT product FROM seen)
    GROUP BY product
),

unseen AS (
    SELECT
        known.*,
        CASE
            WHEN known.listed
                AND this_run.status = 'complete'
                AND known.observed < this_run.started
                AND coalesce(pages.settles, this_run.kind = 'crawl')
                AND known.variant NOT IN (SELECT variant FROM seen)
            THEN this_run.finished
        END AS since
    FROM known ANTI JOIN newer USING (variant) LEFT JOIN pages USING (product) CROSS JOIN this_run
)

FROM newer
UNION ALL BY NAME
SELECT * REPLACE (listed AND since IS NULL AS listed) FROM unseen
