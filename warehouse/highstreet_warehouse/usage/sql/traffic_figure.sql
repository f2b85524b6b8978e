-- The rows behind the summary. Add up events; count users and sessions distinctly.
CREATE MACRO traffic_figure(for_site, since := NULL, until := NULL, devices := NULL) AS TABLE
SELECT local_time, device, source, medium, campaign, "user", session, bounce, events
FROM slices_in_scope(for_site, since, until, devices)
LEFT JOIN local_quarters(for_site, since, until) ON quarter = time
