UNWIND $rows AS row
MATCH (element) WHERE id(element) = row[0]
MATCH (label) WHERE id(label) = row[1]
CREATE (element)-[:LABELED]->(label)
