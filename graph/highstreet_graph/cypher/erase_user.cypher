MATCH (user:User {key: $user})
DETACH DELETE user
