SELECT
    session,
    any_value("user") AS "user",
    arg_min(time, position) AS time,
    arg_min(device, position) AS device,
    list_sort(list_distinct(list(page_type) FILTER (is_step))) AS page_types
FROM trail
GROUP BY session
