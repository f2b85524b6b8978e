-- With by_rank, like siblings that share a label get a row each.
CREATE MACRO elements_figure(for_site, since := NULL, until := NULL, devices := NULL, by_rank := false) AS TABLE
WITH numbered AS (
    SELECT *, (dense_rank() OVER (ORDER BY page_type, label))::INTEGER AS number FROM element_labels(for_site)
),
counted AS (
    SELECT
        number,
        if(by_rank, rank, NULL) AS rank,
        count(*) AS events,
        count(DISTINCT "user") AS users,
        sum(clicked::INTEGER)::BIGINT AS clicks,
        sum(rage::INTEGER)::BIGINT AS rage_clicks,
        sum(dead::INTEGER)::BIGINT AS dead_clicks
    FROM in_scope('usage_touches', for_site, since, until, devices) JOIN numbered USING (signature_key)
    GROUP BY ALL
)
SELECT page_type, element, counted.* EXCLUDE (number), selector
FROM counted
JOIN (SELECT number, page_type, min(element) AS element, min(selector) AS selector FROM numbered GROUP BY ALL) USING (number)
