MATCH (former:FormerLabel) USING SCAN former:FormerLabel
WHERE EXISTS { (former)-[:JOINED]->(:ElementLabel) }
RETURN true LIMIT 1
