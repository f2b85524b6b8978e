MERGE (format:HighstreetFormat {store: 'usage graph'})
ON CREATE SET format.version = $version
RETURN format.version
