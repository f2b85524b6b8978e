"""The Airflow assets through which one of the clickstream's DAGs starts another."""

from airflow.sdk import Asset

SITE_CHANGED = Asset("highstreet_site_changed")
