CREATE MACRO audience_figure(for_site, since := NULL, until := NULL, devices := NULL) AS TABLE
SELECT label, kind, users, coalesce(active_users, 0) AS active_users, coalesce(views, 0) AS views
FROM label_users(for_site, since, until, devices)
LEFT JOIN label_active_users(for_site, since, until, devices) USING (label, kind)
LEFT JOIN label_views(for_site, since, until, devices) USING (label, kind)
