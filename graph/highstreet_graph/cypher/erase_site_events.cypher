MATCH (node:Event|Element {site: $site})
CALL (node) { DETACH DELETE node } IN TRANSACTIONS OF 5000 ROWS
