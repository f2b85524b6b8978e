// An event without shortcuts has one IN, to its page.
UNWIND $rows AS row
MATCH (event:Event {session: row[0], key: row[1]}) USING INDEX SEEK event:Event(session, key)
WITH event, [(event)-[:IN]->(node) | node] AS nodes WHERE size(nodes) = 1
WITH event, nodes[0] AS page
MATCH (page)-[:LABELED]->(label)
CREATE (event)-[:IN]->(label)
