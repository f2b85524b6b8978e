description: The days of the first three products in the list, or of those chosen in it.
sql: |
  SELECT days.* EXCLUDE (day), CAST(day AS TIMESTAMP) AS day
  FROM product_days_figure({{ scope() }}) AS days
  JOIN (
    SELECT goal, product
    FROM opportunities_figure(
      {{ scope() }}
      {% for chosen in get_filters('goal')[:1] if chosen.op == 'IN' %}, list_value{{ chosen.val | where_in }}{% endfor %}
    )
    WHERE sessions > 0
      {% for chosen in get_filters('product') if chosen.op == 'IN' %}AND product IN {{ chosen.val | where_in }} {% endfor %}
    GROUP BY goal, product
    QUALIFY row_number() OVER (PARTITION BY goal ORDER BY min(place)) <= 3
  ) AS leading_products USING (goal, product)
columns:
  goal: VARCHAR
  product: VARCHAR
  day: TIMESTAMP
  sessions: BIGINT
  converted: BIGINT
  gap: DOUBLE
metrics:
  gap: {expression: MAX(gap), d3format: +.0%}
  conversion: {expression: SUM(converted) / SUM(sessions), d3format: .1%}
