-- Each label is one bit of a word, so that one pass over the facts gathers all that each user saw.
CREATE MACRO audience_figure(for_site, since := NULL, until := NULL, devices := NULL) AS TABLE
WITH labelled AS (
    SELECT page, page_type AS label, 'type' AS kind FROM usage_pages WHERE site = for_site
    UNION ALL
    SELECT page, unnest(tags), 'tag' FROM usage_pages WHERE site = for_site
),
labels AS (
    SELECT label, kind, (number // 64)::SMALLINT AS word, 1::UBIGINT << (number % 64)::UBIGINT AS bit
    FROM (SELECT *, row_number() OVER () - 1 AS number FROM (SELECT DISTINCT label, kind FROM labelled))
),
page_bits AS (
    SELECT page, word, bit_or(bit) AS bits FROM labelled JOIN labels USING (label, kind) GROUP BY ALL
),
user_bits AS (
    SELECT word, bit_or(bits) AS bits
    FROM in_scope('usage_events', for_site, since, until, devices) JOIN page_bits USING (page)
    GROUP BY "user", word
),
seen AS (
    SELECT label, kind, sum(users)::BIGINT AS users
    FROM (SELECT word, bits, count(*) AS users FROM user_bits GROUP BY ALL) JOIN labels USING (word)
    WHERE bits & bit <> 0
    GROUP BY ALL
),
last_pages AS (
    SELECT arg_max(last_page, (last_clock_ms + skew_ms)::HUGEINT * (1::HUGEINT << 64) + last_counter) AS page
    FROM slices_in_scope(for_site, since, until, devices)
    GROUP BY "user"
),
by_page AS (
    SELECT page, count(*) AS active_users, 0 AS views FROM last_pages GROUP BY page
    UNION ALL
    SELECT page, 0, count(*)
    FROM in_scope('usage_events', for_site, since, until, devices)
    WHERE type = 'pageview'
    GROUP BY page
),
counted AS (
    SELECT label, kind, sum(active_users)::BIGINT AS active_users, sum(views)::BIGINT AS views
    FROM by_page JOIN labelled USING (page)
    GROUP BY ALL
)
SELECT label, kind, users, coalesce(active_users, 0) AS active_users, coalesce(views, 0) AS views
FROM seen LEFT JOIN counted USING (label, kind)
