LOAD CSV WITH HEADERS FROM $url AS row
CREATE (:Element {
  page: toInteger(row.page),
  key: toInteger(row.key),
  signature: toInteger(row.signature),
  site: $site,
  tag: replace(row.tag, '\\_', '\\'),
  id: replace(row.id, '\\_', '\\'),
  name: replace(row.name, '\\_', '\\'),
  type: replace(row.type, '\\_', '\\'),
  classes: split(replace(row.classes, '\\_', '\\'), ' ')
})
