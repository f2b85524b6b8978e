description: Each variant's price under two of its product's options.
sql: |
  SELECT shop, product_name, across_choice, down_choice, CAST(price AS DOUBLE) AS price
  FROM price_grid(
    {{ scope('site') }},
    list_value{{ filter_values('across') | where_in }},
    list_value{{ filter_values('down') | where_in }},
    list_value{{ filter_values('fixed') | where_in }}
  )
columns: {shop: VARCHAR, product_name: VARCHAR, across_choice: VARCHAR, down_choice: VARCHAR, price: DOUBLE}
metrics:
  lowest: {expression: MIN(price), d3format: ",.2f"}
