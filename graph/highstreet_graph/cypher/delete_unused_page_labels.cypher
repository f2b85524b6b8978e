MATCH (label:PageLabel {site: $site})
WHERE NOT EXISTS { (label)<--() }
DELETE label
