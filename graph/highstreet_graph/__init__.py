"""The usage graph in Neo4j: loading, ordering, labelling and export."""
