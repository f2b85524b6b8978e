// An event without a shortcut has one ON, to its element.
UNWIND $rows AS row
MATCH (event:Event {session: row[0], key: row[1]}) USING INDEX SEEK event:Event(session, key)
WITH event, [(event)-[:ON]->(node) | node] AS nodes WHERE size(nodes) = 1
WITH event, nodes[0] AS element
MATCH (element)-[:LABELED]->(label)
CREATE (event)-[:ON]->(label)
