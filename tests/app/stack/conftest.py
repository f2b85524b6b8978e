import pytest

from highstreet import stack
from highstreet_core.settings import Settings


@pytest.fixture
def own_home(tmp_path):
    """Settings of a second home, for tests that stop or kill things. Its path is an awkward one."""
    settings = Settings(home=tmp_path / "Zoë's home; 100% ${HOME}")
    yield settings
    (settings.home / "stack/stack.json").unlink(missing_ok=True)
    stack.down(settings)
