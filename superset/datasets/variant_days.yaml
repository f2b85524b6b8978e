description: Each variant's price at the end of each UTC day.
sql: |
  SELECT
    shop, product_name, coalesce(nullif(variant_name, ''), product_name) AS variant_name,
    CAST(day AS TIMESTAMP) AS day, CAST(price AS DOUBLE) AS amount
  FROM daily_prices({{ scope('site', 'since', 'until') }})
columns:
  shop: VARCHAR
  product_name: {type: VARCHAR, verbose_name: Product}
  variant_name: {type: VARCHAR, verbose_name: Variant}
  day: TIMESTAMP
  amount: DOUBLE
metrics:
  price: {expression: MIN(amount), d3format: ",.2f"}
  movement: MAX(amount) - MIN(amount)
