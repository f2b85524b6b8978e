UNWIND $rows AS row
CREATE (label:ElementLabel {site: $site, page_type: $page_type, tree: $tree})
SET label += row.label
