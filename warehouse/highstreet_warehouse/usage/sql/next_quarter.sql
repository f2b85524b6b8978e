-- The first start of a quarter of an hour at or after a time.
CREATE MACRO next_quarter(moment) AS
quarter_of(moment::TIMESTAMPTZ + INTERVAL 899999999 MICROSECOND)
