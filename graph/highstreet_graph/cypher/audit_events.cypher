UNWIND $rows AS row
OPTIONAL MATCH (event:Event {session: row[0], key: row[1]}) USING INDEX SEEK event:Event(session, key)
WITH CASE
  WHEN event IS NULL THEN 'events are missing from the graph'
  WHEN COUNT { (event)<-[:TRIGGERED]-() } <> 1 OR COUNT { (event)-[:IN]->(:Page) } <> 1
    THEN 'events lack their one user or page in the graph'
  WHEN COUNT { (event)-[:IN]->(:PageLabel {kind: 'type'}) } <> 1 THEN 'events lack their one page type in the graph'
  WHEN COUNT { (event)-[:ON]->(:Element) } <> COUNT { (event)-[:ON]->(:ElementLabel|FormerLabel) }
    THEN 'events lack their one element label in the graph'
END AS fault
WHERE fault IS NOT NULL
RETURN fault
