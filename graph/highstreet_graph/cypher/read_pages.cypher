UNWIND $rows AS key
MATCH (page:Page {key: key}) USING INDEX SEEK page:Page(key)
WITH page, [(page)-[:LABELED]->(label) | label] AS labels
RETURN
  page.key AS key,
  page.address AS address,
  [label IN labels WHERE label.kind = 'type' | label.name][0] AS page_type,
  [label IN labels WHERE label.kind = 'tag' | label.name] AS tags
