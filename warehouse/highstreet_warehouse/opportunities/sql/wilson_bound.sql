-- The lower (side -1) or upper (side 1) end of Wilson's 95% interval for a share.
CREATE MACRO wilson_bound(hits, trials, side) AS
(hits + 1.92 + side * 1.96 * sqrt(hits * (trials - hits) / nullif(trials, 0) + 0.96)) / (trials + 3.84)
