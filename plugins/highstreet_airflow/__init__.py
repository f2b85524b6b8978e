"""Connections, DAG defaults and the console inside Airflow."""
