LOAD CSV WITH HEADERS FROM $url AS row
MATCH (user) WHERE id(user) = toInteger(row.user_node)
MATCH (page) WHERE id(page) = toInteger(row.page_node)
CREATE (user)-[:TRIGGERED]->(event:Event {
  session: toInteger(row.session),
  key: toInteger(row.key),
  site: $site,
  id: replace(row.id, '\\_', '\\'),
  type: row.type,
  device: row.device,
  time: datetime({epochMillis: toInteger(row.time_ms)}),
  loaded_ms: $now_ms,
  received_ms: toInteger(row.received_ms),
  clock_ms: toInteger(row.clock_ms),
  counter: toInteger(row.counter),
  rank: toInteger(row.rank),
  x: toInteger(row.x),
  y: toInteger(row.y),
  target_left: toInteger(row.target_left),
  target_top: toInteger(row.target_top),
  width: toInteger(row.width),
  height: toInteger(row.height),
  viewport_width: toInteger(row.viewport_width),
  viewport_height: toInteger(row.viewport_height),
  scroll_percent: toInteger(row.scroll_percent),
  dead: toBoolean(row.dead),
  value: row.value,
  name: replace(row.name, '\\_', '\\'),
  currency: replace(row.currency, '\\_', '\\'),
  sku: replace(row.sku, '\\_', '\\'),
  referrer: replace(row.referrer, '\\_', '\\'),
  utm_source: replace(row.utm_source, '\\_', '\\'),
  utm_medium: replace(row.utm_medium, '\\_', '\\'),
  utm_campaign: replace(row.utm_campaign, '\\_', '\\'),
  utm_term: replace(row.utm_term, '\\_', '\\'),
  utm_content: replace(row.utm_content, '\\_', '\\')
})-[:IN]->(page)
WITH event, row
CALL (event, row) {
  UNWIND split(row.page_label_nodes, ' ') AS node
  MATCH (label) WHERE id(label) = toInteger(node)
  CREATE (event)-[:IN]->(label)
}
UNWIND split(row.target_nodes, ' ') AS node
MATCH (target) WHERE id(target) = toInteger(node)
CREATE (event)-[:ON]->(target)
