MATCH (former:FormerLabel)
WHERE NOT EXISTS { (former)<-[:JOINED*0..]-(:FormerLabel)<-[:ON|LABELED]-() }
DETACH DELETE former
