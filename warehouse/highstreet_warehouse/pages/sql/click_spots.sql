-- Clicks and taps by element and by where in it they fell, as shares of its width and height.
-- Shares are rounded to about 6 pixels, or to an eighth of a small element. Null shares mean that no place is known.
CREATE MACRO click_spots(for_site, for_type, since, until, devices) AS TABLE
WITH placed AS (
    SELECT
        signature,
        coalesce(rank, 1) AS rank,
        target_left,
        target_top,
        (x - target_left::BIGINT) / nullif(width, 0) AS across,
        (y - target_top::BIGINT) / nullif(height, 0) AS down,
        greatest(8, width // 6) AS columns,
        greatest(8, height // 6) AS lines,
        viewport_width
    FROM events_on_type(for_site, for_type, since, until, devices)
    WHERE type IN ('click', 'tap') AND signature IS NOT NULL
)
SELECT
    signature,
    rank,
    CASE WHEN across IS NOT NULL THEN (least(greatest(floor(across * columns), 0), columns - 1) + 0.5) / columns END AS across,
    CASE WHEN down IS NOT NULL THEN (least(greatest(floor(down * lines), 0), lines - 1) + 0.5) / lines END AS down,
    target_left // 20 * 20 AS target_left,
    target_top // 20 * 20 AS target_top,
    viewport_width // 20 * 20 AS viewport_width,
    count(*) AS clicks
FROM placed
GROUP BY ALL
