MATCH (:User {key: $user})-[:TRIGGERED]->(event)
CALL (event) { DETACH DELETE event } IN TRANSACTIONS OF 5000 ROWS
