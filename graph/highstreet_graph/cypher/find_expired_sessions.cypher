MATCH (event:Event)
WHERE event.loaded_ms < $before_ms AND event.site IN $sites
RETURN DISTINCT event.session LIMIT $limit
