"""Creates or migrates Superset's database, its roles and its administrator (ADMIN_USER, ADMIN_PASSWORD).

It does the work of `superset db upgrade`, `superset init` and `superset fab create-admin` with one start of Superset
instead of three, and keeps the password off the command line.
"""

import os

from flask_migrate import upgrade
from superset.app import create_app
from superset.extensions import appbuilder, db

with create_app().app_context():
    upgrade()
    security = appbuilder.sm
    appbuilder.add_permissions(update_perms=True)
    security.sync_role_definitions()
    name = os.environ["ADMIN_USER"]
    if security.find_user(username=name) is None and not security.add_user(
        name,
        "Highstreet",
        "Admin",
        f"{name}@highstreet.invalid",
        security.find_role("Admin"),
        os.environ["ADMIN_PASSWORD"],
    ):
        raise SystemExit(f"error: could not create the user {name}")
    db.session.commit()
