UNWIND $rows AS key
MATCH (page:Page {key: key}) USING INDEX SEEK page:Page(key)
WITH page, [(page)-[:LABELED]->(label) | label] AS labels
RETURN collect([
  page.key,
  page.address,
  [label IN labels WHERE label.kind = 'type' | label.name][0],
  [label IN labels WHERE label.kind = 'tag' | label.name]
])
