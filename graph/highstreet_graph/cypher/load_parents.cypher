LOAD CSV WITH HEADERS FROM $url AS row
WITH toInteger(row.page) AS page, toInteger(row.key) AS key, toInteger(row.parent) AS parent_key
WHERE parent_key IS NOT NULL
MATCH (element:Element {page: page, key: key}) USING INDEX SEEK element:Element(page, key)
MATCH (parent:Element {page: page, key: parent_key}) USING INDEX SEEK parent:Element(page, key)
CREATE (element)-[:CHILD_OF]->(parent)
