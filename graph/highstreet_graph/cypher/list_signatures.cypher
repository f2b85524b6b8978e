MATCH (page_type:PageLabel {site: $site, kind: 'type'})<-[:LABELED]-(page)
MATCH (element:Element {page: page.key}) USING INDEX SEEK element:Element(page, key)
WHERE element.key IS NOT NULL
RETURN page_type.name, collect(DISTINCT element.signature)
