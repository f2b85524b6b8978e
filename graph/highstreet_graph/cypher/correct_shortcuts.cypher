UNWIND $rows AS key
MATCH (page:Page {key: key}) USING INDEX SEEK page:Page(key)
WITH page, [(page)-[:LABELED]->(label) | label] AS page_labels
MATCH (page)<-[:IN]-(event)
CALL (event, page_labels) {
  WITH
    page_labels + [(event)-[:ON]->(:Element)-[:LABELED]->(label) | label] AS wanted,
    [(event)-[link:IN|ON]->(:!Page&!Element) | link] AS links
  WITH wanted, links, [link IN links | endNode(link)] AS linked
  FOREACH (link IN [link IN links WHERE NOT endNode(link) IN wanted] | DELETE link)
  FOREACH (label IN [label IN wanted WHERE label:PageLabel AND NOT label IN linked] | CREATE (event)-[:IN]->(label))
  FOREACH (label IN [label IN wanted WHERE NOT label:PageLabel AND NOT label IN linked] | CREATE (event)-[:ON]->(label))
} IN TRANSACTIONS OF 10000 ROWS
