UNWIND $rows AS row
MATCH (event:Event {session: row[0], key: row[1]}) USING INDEX SEEK event:Event(session, key)
WITH event, [(event)-[:ON]->(element:Element) | element][0] AS element
RETURN collect(event {
  .*,
  time: event.time.epochMillis * 1000,
  dead: coalesce(event.dead, false),
  user: [(event)<-[:TRIGGERED]-(user) | user.key][0],
  page: [(event)-[:IN]->(page:Page) | page.key][0],
  element: element.key,
  signature: element.signature
})
