-- Each variant's price under two of its product's options: those named in the lists `across` and `down`, or else the
-- two with the most values. `fixed` keeps only variants with all of its choices, written as 'Paper: matt'.
CREATE MACRO price_grid(for_site, across, down, fixed) AS TABLE
WITH choices AS NOT MATERIALIZED (FROM offer_choices(for_site)),

options AS (
    SELECT
        shop, product_name, option_name,
        count(DISTINCT option_value) AS values_count,
        bool_or(list_contains(across::VARCHAR[], option_name)) AS is_across,
        bool_or(list_contains(down::VARCHAR[], option_name)) AS is_down
    FROM choices
    GROUP BY shop, product_name, option_name
),

axes AS (
    SELECT
        shop, product_name,
        first(option_name ORDER BY is_across DESC, is_down, values_count DESC, option_name) AS across_option,
        list(option_name ORDER BY is_down DESC, values_count DESC, option_name) AS for_down
    FROM options
    GROUP BY shop, product_name
)

SELECT
    shop, product_name, variant, price, currency,
    any_value(option_name || ': ' || option_value) FILTER (option_name = across_option) AS across_choice,
    coalesce(
        any_value(option_name || ': ' || option_value)
            FILTER (option_name = for_down[CASE WHEN for_down[1] = across_option THEN 2 ELSE 1 END]),
        'Price'
    ) AS down_choice
FROM choices JOIN axes USING (shop, product_name)
GROUP BY shop, product_name, variant, price, currency
HAVING list_has_all(list(option_name || ': ' || option_value), any_value(fixed::VARCHAR[]))
