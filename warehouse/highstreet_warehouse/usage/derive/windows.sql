-- Cuts a site's history, between minutes, into ranges of about $events facts.
WITH minutes AS (
    SELECT min(time) AS first, max(time) AS last, count(*) AS events
    FROM usage_events
    WHERE site = $site
    GROUP BY epoch_ms(time) // 60000
)
SELECT min(first) AS first, max(last) AS last
FROM (SELECT *, (sum(events) OVER (ORDER BY first) - events) // $events AS number FROM minutes)
GROUP BY number
ORDER BY number
