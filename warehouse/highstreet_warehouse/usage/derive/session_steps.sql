SELECT session, list(step ORDER BY position) AS steps FROM steps GROUP BY session
