UNWIND $rows AS row
MATCH (page:Page {key: row.page}) USING INDEX SEEK page:Page(key)
SET page:StalePage
WITH page, row
MATCH (page)-[link:LABELED]->(label)
DELETE link
WITH label, row WHERE label.kind = 'type' AND label.name <> row.page_type
SET label.lost_pages = true
