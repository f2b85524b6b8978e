description: Like siblings share a label, and their rank tells them apart.
sql: SELECT * FROM elements_figure({{ scope() }}, true) WHERE rank IS NOT NULL
columns: {page_type: VARCHAR, element: VARCHAR, selector: VARCHAR, rank: INTEGER, clicks: BIGINT}
metrics: {clicks: SUM(clicks)}
