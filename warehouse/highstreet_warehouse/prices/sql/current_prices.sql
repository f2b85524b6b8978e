-- What each shop lists now, and how long ago it was seen.
CREATE VIEW current_prices AS
SELECT * EXCLUDE (listed), epoch(now() - observed) / 3600 AS age_hours FROM price_offers WHERE listed
