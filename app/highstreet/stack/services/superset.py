"""Superset, in a Python environment of its own: it needs an older SQLAlchemy than Airflow does."""

from pathlib import Path

from highstreet.stack.home import HOST
from highstreet.stack.ports import Port
from highstreet.stack.programs import install_python
from highstreet.stack.service import Login, Process, Service
from highstreet.stack.steps import migrate_once, run_step
from highstreet_core.assets import asset_folder

_ADMIN = "admin"


class Superset(Service):
    name = "superset"
    port = Port.SUPERSET
    address_setting = "superset_url"

    def provides(self) -> dict[str, str]:
        return {
            "superset_url": self.url,
            "superset_user": _ADMIN,
            "superset_password": self._password(_ADMIN),
            "superset_analyst_password": self._password("analyst"),
        }

    def logins(self) -> list[Login]:
        return [Login(self.name, self.url, user, self._password(user)) for user in (_ADMIN, "analyst")]

    def processes(self) -> list[Process]:
        port = self.home.port(self.port)
        options = [f"--bind={HOST}:{port}", "--threads=8", "--timeout=300", "--graceful-timeout=5"]
        options += ["--limit-request-line=0", "--no-control-socket"]
        command = [str(self._python), "-P", "-m", "gunicorn", *options, "superset.app:create_app()"]
        return [Process(command, self._environment, (port,))]

    def prepare(self) -> None:
        migrate_once(self.folder / "superset.db", str(self._python), self._migrate)

    def finish(self) -> None:
        from highstreet.dashboards import publish_dashboards

        publish_dashboards(self.settings)

    @property
    def _python(self) -> Path:
        return install_python(self.home.settings, "superset", asset_folder("superset") / "requirements.txt")

    @property
    def _environment(self) -> dict[str, str]:
        return {
            "HIGHSTREET_WAREHOUSE_URI": self.settings.warehouse,
            "PYTHONPATH": "",
            "SUPERSET_CONFIG_PATH": str(asset_folder("superset") / "superset_config.py"),
            "SUPERSET_HOME": str(self.folder),
            "SUPERSET_SECRET_KEY": self.home.secret("superset key", 64),
        }

    def _password(self, user: str) -> str:
        return self.home.secret(f"superset {user}")

    def _migrate(self) -> None:
        run_step(
            "preparing Superset's database",
            [self._python, "-P", asset_folder("superset") / "prepare_database.py"],
            environment=self._environment | {"ADMIN_USER": _ADMIN, "ADMIN_PASSWORD": self._password(_ADMIN)},
            folder=self.folder,
            log_file=self.folder / "prepare.log",
        )
