-- With half a session added to each side, so that no conversions at all still has odds.
CREATE MACRO log_odds(hits, trials) AS ln((hits + 0.5) / (trials - hits + 0.5))
