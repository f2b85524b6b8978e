-- One row for each option of each variant that is listed with a price.
CREATE MACRO offer_choices(for_site) AS TABLE
SELECT
    shop, product_name, variant, price, currency,
    unnest(json_keys(options)) AS option_name,
    unnest(json_extract_string(options, '$.*')) AS option_value
FROM named_offers(for_site)
WHERE listed AND price IS NOT NULL
