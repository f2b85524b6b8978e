sql: SELECT unnest({{ comparison_choices() }}) AS compare_with
columns: {compare_with: VARCHAR}
