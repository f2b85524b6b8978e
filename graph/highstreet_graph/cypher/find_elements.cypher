UNWIND $rows AS row
MATCH (element:Element {page: row[0], key: row[1]}) USING INDEX SEEK element:Element(page, key)
RETURN collect([row[1], elementId(element), [(element)-[:LABELED]->(label) | elementId(label)][0]])
