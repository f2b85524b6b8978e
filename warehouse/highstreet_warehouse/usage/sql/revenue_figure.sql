-- Each of the shop's own events that has a value. Never add revenue up across currencies.
CREATE MACRO revenue_figure(for_site, since := NULL, until := NULL, devices := NULL) AS TABLE
SELECT
    local_time, device, source, medium, campaign, name AS event, sku,
    coalesce(nullif(upper(currency), ''), '(none)') AS currency,
    value AS revenue
FROM events_with_session(for_site, since, until, devices)
LEFT JOIN local_quarters(for_site, since, until) ON quarter = quarter_of(time)
WHERE type = 'custom' AND value IS NOT NULL
