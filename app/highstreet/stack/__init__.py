"""The local stack: Kafka, Neo4j, MongoDB, Airflow and Superset, installed and supervised without Docker or root."""

from highstreet.stack.inspection import ServiceStatus, log_files, logins, status
from highstreet.stack.lifecycle import down, up
from highstreet.stack.service import Login

__all__ = ["Login", "ServiceStatus", "down", "log_files", "logins", "status", "up"]
