sql: |
  SELECT
    shop, product_name, option_name AS across, option_name AS down, option_name || ': ' || option_value AS fixed
  FROM offer_choices({{ scope('site') }})
columns: {shop: VARCHAR, product_name: VARCHAR, across: VARCHAR, down: VARCHAR, fixed: VARCHAR}
