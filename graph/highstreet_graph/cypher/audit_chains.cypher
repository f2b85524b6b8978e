UNWIND $rows AS session
CALL (session) {
  MATCH (event:Event {session: session}) USING INDEX SEEK event:Event(session, key)
  WHERE event.key IS NOT NULL
  WITH event ORDER BY event.clock_ms, event.counter, event.id
  RETURN collect(event) AS chain, collect([(event)-[:NEXT]->(next) | next]) AS links
}
WITH chain, links
WHERE any(position IN range(0, size(chain) - 1) WHERE links[position] <> chain[position + 1..position + 2])
RETURN 'sessions have a broken NEXT chain'
