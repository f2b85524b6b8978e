"""What stands for one machine: a folder that only its own processes use."""

import os
import subprocess
import threading
from contextlib import suppress

import psutil

from highstreet.stack.ports import is_free
from tests.waiting import wait_until

# Below the ports that systems lend to outgoing connections, and apart from the local stack's.
_ports = iter(range(12_000, 17_000))
_choosing = threading.Lock()


def next_port():
    with _choosing:
        return next(port for port in _ports if is_free(port))


class Machine:
    def __init__(self, folder, user=None):
        (folder / "tmp").mkdir(parents=True)
        self.folder, self._user, self._processes = folder, user, []
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("AIRFLOW", "AWS_"))}
        self.environment = inherited | {
            "HOME": str(folder),
            "TMPDIR": str(folder / "tmp"),
            "HIGHSTREET_HOME": str(folder / "highstreet"),
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)
        return str(self.folder / name)

    def run(self, *command):
        process = self._spawn(command)
        assert process.wait() == 0, self.log()

    def start(self, *command):
        self._processes.append(self._spawn(command))

    def wait_until(self, condition, timeout_s=300):
        """Fails at once, with the log, if one of the machine's processes ends."""

        def has_come():
            assert all(process.poll() is None for process in self._processes), self.log()
            return condition()

        return wait_until(has_come, timeout_s, every_s=0.5)

    def wait_for_port(self, port):
        self.wait_until(lambda: not is_free(port))

    def log(self):
        return (self.folder / "output.log").read_text(errors="replace")[-4_000:]

    def switch_off(self):
        for process in self._processes:
            with suppress(psutil.NoSuchProcess):
                for member in [*psutil.Process(process.pid).children(recursive=True), process]:
                    with suppress(psutil.NoSuchProcess):
                        member.kill()
            process.wait()

    def _spawn(self, command):
        with (self.folder / "output.log").open("ab") as output:
            return subprocess.Popen(
                list(map(str, command)),
                cwd=self.folder,
                env=self.environment,
                user=self._user,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
