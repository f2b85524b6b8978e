"""The analysts' console: server-rendered pages inside Airflow's UI."""
