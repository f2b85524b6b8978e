UNWIND $rows AS row
MATCH (page:Page {key: row.page}) USING INDEX SEEK page:Page(key)
UNWIND row.labels AS wanted
MERGE (label:PageLabel {key: wanted.key})
ON CREATE SET label.site = row.site, label.kind = wanted.kind, label.name = wanted.name
CREATE (page)-[:LABELED]->(label)
