// Of the stored labels that became one, the one with the most links stays, so that the fewest have to move.
UNWIND $rows AS row
CALL (row) {
  UNWIND row.stored AS key
  MATCH (label:ElementLabel {tree: $tree, key: key}) USING INDEX SEEK label:ElementLabel(tree, key)
  WITH label ORDER BY COUNT { (label)<--() } DESC
  RETURN collect(label) AS labels
}
WITH row, head(labels) AS kept, tail(labels) AS joined
FOREACH (former IN joined |
  REMOVE former:ElementLabel
  SET former:FormerLabel
  CREATE (former)-[:JOINED]->(kept)
)
SET kept += row.label
