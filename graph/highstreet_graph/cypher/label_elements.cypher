UNWIND $rows AS row
MATCH (element:Element {page: row[0], key: row[1]}) USING INDEX SEEK element:Element(page, key)
MATCH (label:ElementLabel {tree: row[2], key: row[3]}) USING INDEX SEEK label:ElementLabel(tree, key)
CREATE (element)-[:LABELED]->(label)
