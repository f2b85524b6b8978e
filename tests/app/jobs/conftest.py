from tests.graph.conftest import driver, pipeline

__all__ = ["driver", "pipeline"]
