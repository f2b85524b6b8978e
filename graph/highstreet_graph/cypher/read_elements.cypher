UNWIND $rows AS page
MATCH (element:Element {page: page}) USING INDEX SEEK element:Element(page, key)
WHERE element.key IS NOT NULL
RETURN
  page, element.key AS key, [(element)-[:CHILD_OF]->(parent) | parent.key][0],
  coalesce(element.tag, ''), coalesce(element.id, ''), coalesce(element.name, ''), coalesce(element.type, ''),
  coalesce(element.classes, [])
