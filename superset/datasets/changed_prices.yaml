description: One row for each change of a variant. Times are in UTC.
sql: |
  SELECT
    site, shop, CAST(time AS TIMESTAMP) AS seen, change, product, coalesce(name, url) AS product_name, variant_name,
    currency, CAST(old_price AS DOUBLE) AS old_price, CAST(price AS DOUBLE) AS price, change_share
  FROM price_changes
  WHERE site = {{ scope('site') }}
    AND coalesce(time >= {{ scope('since') }}, true) AND coalesce(time < {{ scope('until') }}, true)
columns:
  site: VARCHAR
  shop: VARCHAR
  seen: {type: TIMESTAMP, verbose_name: Seen (UTC)}
  change: VARCHAR
  product: {type: BIGINT, verbose_name: Product key}
  product_name: {type: VARCHAR, verbose_name: Product}
  variant_name: {type: VARCHAR, verbose_name: Variant}
  currency: VARCHAR
  old_price: DOUBLE
  price: DOUBLE
  change_share: {type: DOUBLE, verbose_name: By}
metrics:
  products: COUNT(DISTINCT product)
  variants: COUNT(*)
  was: {expression: MIN(old_price), verbose_name: Lowest before, d3format: ",.2f"}
  now: {expression: MIN(price), verbose_name: Lowest after, d3format: ",.2f"}
  mean_change: {expression: AVG(change_share), d3format: "+.1%"}
  latest: MAX(seen)
