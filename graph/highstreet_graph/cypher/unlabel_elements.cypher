// Leaves the links that lead into the tree of the page's present type.
UNWIND $rows AS key
MATCH (page:Page {key: key})-[:LABELED]->(page_type {kind: 'type'}) USING INDEX SEEK page:Page(key)
MATCH (element:Element {page: key})-[link:LABELED]->(label) USING INDEX SEEK element:Element(page, key)
WHERE element.key IS NOT NULL AND NOT (label:ElementLabel AND label.tree = page_type.key)
DELETE link
