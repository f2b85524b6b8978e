"""The services of the local stack, each after those that it needs."""

from highstreet.stack.service import Service
from highstreet.stack.services.airflow import Airflow
from highstreet.stack.services.kafka import Kafka
from highstreet.stack.services.mongodb import MongoDB
from highstreet.stack.services.neo4j import Neo4j
from highstreet.stack.services.own import Collector, DemoShops
from highstreet.stack.services.superset import Superset

SERVICES: tuple[type[Service], ...] = (Kafka, Neo4j, MongoDB, Collector, Airflow, Superset, DemoShops)
