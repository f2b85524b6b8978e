UNWIND $rows AS session
MATCH (event:Event {session: session}) USING INDEX SEEK event:Event(session, key)
WHERE event.key IS NOT NULL AND event.loaded_ms < $before_ms
DETACH DELETE event
RETURN count(*)
