MATCH (node:User|Page|PageLabel|ElementLabel|FormerLabel {site: $site})
CALL (node) { DETACH DELETE node } IN TRANSACTIONS OF 5000 ROWS
