UNWIND $rows AS session
MATCH (event:Event {session: session}) USING INDEX SEEK event:Event(session, key)
WHERE event.key IS NOT NULL
RETURN collect([event.key, event.received_ms])
