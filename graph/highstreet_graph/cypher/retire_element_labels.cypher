MATCH (page_type:PageLabel {site: $site, lost_pages: true})
REMOVE page_type.lost_pages
WITH page_type
CALL (page_type) {
  MATCH (label:ElementLabel {tree: page_type.key}) USING INDEX SEEK label:ElementLabel(tree, key)
  WHERE label.key IS NOT NULL
  REMOVE label:ElementLabel
  SET label:FormerLabel
  RETURN count(label) AS retired
}
WITH page_type WHERE retired > 0
MATCH (page_type)<-[:LABELED]-(page)
SET page:StalePage
