sql: SELECT *, step || '. ' || item AS stage FROM comparison_figure({{ compared_scope() }})
columns:
  figure: VARCHAR
  goal: VARCHAR
  step: BIGINT
  stage: {type: VARCHAR, verbose_name: Point}
  item: {type: VARCHAR, verbose_name: Move}
  count: BIGINT
  versus: BIGINT
metrics:
  place: MIN(step)
  this_period: SUM("count")
  other_period: SUM(versus)
  change: {expression: 'SUM("count" - versus) / NULLIF(SUM(versus), 0)', d3format: +.1%}
