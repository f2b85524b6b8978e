-- The start of a time's quarter of an hour.
CREATE MACRO quarter_of(moment) AS
make_timestamptz(epoch_us(moment) // 900000000 * 900000000)
