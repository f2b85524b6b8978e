sql: |
  SELECT
    shop || ': ' || product_name AS listing,
    option_name AS across, option_name AS down, option_name || ': ' || option_value AS fixed
  FROM offer_choices({{ scope('site') }})
columns: {listing: VARCHAR, across: VARCHAR, down: VARCHAR, fixed: VARCHAR}
