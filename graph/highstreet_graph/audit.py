"""Checks the graph against a batch."""

from collections import Counter

from highstreet_graph.client import Graph
from highstreet_graph.footprint import Footprint


def audit(graph: Graph, footprint: Footprint) -> Counter[str]:
    """How many of the batch's events, or their sessions, have each kind of fault."""
    graph.ensure_schema()
    faults = graph.read_rows("audit_events", [(placed.session, placed.key) for placed in footprint.events])
    faults += graph.read_rows("audit_chains", footprint.sessions)
    return Counter(fault for (fault,) in faults)
