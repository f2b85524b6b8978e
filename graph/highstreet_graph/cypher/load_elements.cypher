// A parent is either stored, or an earlier row of this file.
LOAD CSV WITH HEADERS FROM $url AS row
MATCH (label) WHERE elementId(label) = row.label_node
CREATE (element:Element {
  page: toInteger(row.page),
  key: toInteger(row.key),
  signature: toInteger(row.signature),
  site: $site,
  tag: replace(row.tag, '\\_', '\\'),
  id: replace(row.id, '\\_', '\\'),
  name: replace(row.name, '\\_', '\\'),
  type: replace(row.type, '\\_', '\\'),
  classes: split(replace(row.classes, '\\_', '\\'), ' ')
})-[:LABELED]->(label)
WITH collect(element) AS elements, collect([element, toInteger(row.parent_row), row.parent_node]) AS children
CALL (elements, children) {
  UNWIND children AS child
  WITH child[0] AS element, elements[child[1]] AS parent WHERE parent IS NOT NULL
  CREATE (element)-[:CHILD_OF]->(parent)
}
CALL (children) {
  UNWIND children AS child
  WITH child[0] AS element, child[2] AS parent_node WHERE parent_node IS NOT NULL
  MATCH (parent) WHERE elementId(parent) = parent_node
  CREATE (element)-[:CHILD_OF]->(parent)
}
RETURN [element IN elements | elementId(element)]
