"""What shoppers did: facts exported from the graph, and the tables derived from them."""
