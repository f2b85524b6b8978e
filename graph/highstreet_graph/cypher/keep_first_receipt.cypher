UNWIND $rows AS row
MATCH (event:Event {session: row.session, key: row.key}) USING INDEX SEEK event:Event(session, key)
SET event.time = datetime({epochMillis: row.time_ms}), event.received_ms = row.received_ms
