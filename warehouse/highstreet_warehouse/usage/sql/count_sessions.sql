-- The distinct sessions among some slices. Most have one slice, and need not be remembered to be counted once.
CREATE MACRO count_sessions(session, split) AS
count(if(split, NULL, session)) + count(DISTINCT if(split, session, NULL))
