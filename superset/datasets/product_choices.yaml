description: The site's listed products. There is always a row, since a required filter with no choice blocks a dashboard.
sql: |
  SELECT own.site, coalesce(shop || ': ' || product_name, 'No prices yet') AS listing
  FROM (SELECT {{ scope('site') }} AS site) AS own
  LEFT JOIN named_offers({{ scope('site') }}) AS offers ON offers.listed
columns: {site: VARCHAR, listing: VARCHAR}
metrics: {variants: COUNT(*)}
