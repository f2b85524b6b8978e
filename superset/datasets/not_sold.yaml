sql: SELECT rival AS shop, name, url, price, currency FROM products_not_sold WHERE site = {{ scope('site') }}
columns: {shop: VARCHAR, name: VARCHAR, url: {type: VARCHAR, verbose_name: Address}, price: DOUBLE, currency: VARCHAR}
metrics:
  products: COUNT(*)
  price: {expression: MIN(price), verbose_name: From, d3format: ",.2f"}
