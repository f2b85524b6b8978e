MATCH (former:FormerLabel)-[:JOINED*]->(label:ElementLabel) USING SCAN former:FormerLabel
CALL (former) {
  MATCH (former)<-[link:ON|LABELED]-(node)
  RETURN link, node, type(link) AS kind LIMIT $limit
}
WITH link, node, kind, label LIMIT $limit
DELETE link
CREATE (node)-[:$(kind)]->(label)
