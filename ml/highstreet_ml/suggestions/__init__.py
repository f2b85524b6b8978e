"""Proposes page labels from the shapes of a site's addresses and the elements seen on them."""

from highstreet_ml.suggestions.groups import SeenPage
from highstreet_ml.suggestions.suggest import MAX_SUGGESTIONS, Suggestion, accept, suggest_labels, with_needs

__all__ = ["MAX_SUGGESTIONS", "SeenPage", "Suggestion", "accept", "suggest_labels", "with_needs"]
