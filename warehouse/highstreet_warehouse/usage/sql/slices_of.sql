-- Rolls events that carry their session's columns up into the rows of the slices table.
CREATE MACRO slices_of(table_name) AS TABLE
SELECT
    quarter_of(time) AS time, device, "user", session, source, medium, campaign, bounce, split, skew_ms,
    count(*)::INTEGER AS events,
    list_sort(list_distinct(list(page))) AS pages,
    arg_max(page, (clock_ms, counter, id)) AS last_page,
    max(clock_ms) AS last_clock_ms,
    arg_max(counter, (clock_ms, counter)) AS last_counter
FROM query_table(table_name)
GROUP BY ALL
