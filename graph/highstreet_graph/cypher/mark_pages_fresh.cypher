UNWIND $rows AS key
MATCH (page:Page {key: key}) USING INDEX SEEK page:Page(key)
REMOVE page:StalePage
