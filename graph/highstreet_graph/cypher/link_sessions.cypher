UNWIND $rows AS session
CALL (session) {
  MATCH (event:Event {session: session}) USING INDEX SEEK event:Event(session, key)
  WHERE event.key IS NOT NULL
  WITH event ORDER BY event.clock_ms, event.counter, event.id
  RETURN collect(event) AS chain
}
UNWIND range(0, size(chain) - 2) AS position
WITH chain[position] AS event, chain[position + 1] AS next
OPTIONAL MATCH (event)-[link:NEXT]->(linked)
WITH event, next, link WHERE link IS NULL OR linked <> next
DELETE link
CREATE (event)-[:NEXT]->(next)
