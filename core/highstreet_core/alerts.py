"""Where a site's price alerts go. Addresses with secrets in them stay in Airflow's connections."""

from pydantic import Field

from highstreet_core.config_model import ConfigModel, Name, Texts


class Alerts(ConfigModel):
    webhook_connection: Name | None = None  # the id of an Airflow HTTP connection
    email: Texts = []
    smtp_connection: Name = "smtp_default"
    large_change_percent: float = Field(default=15, gt=0)
