"""A real Postgres on a free port, in a temporary folder."""

import itertools
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import psycopg2
import pytest

from tests.support.crawl import free_port, wait_until
from tests.support.shared import missing

USER = "forage"
PASSWORD = "test-Secret-42"


def find_programs():
    """The folder of `initdb` and `postgres`, which Debian keeps off the PATH."""
    on_path = shutil.which("initdb")
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    return Path(on_path).resolve().parent if on_path else debian[-1].parent if debian else None


class Postgres:
    """A server. With `durable`, commits wait for the disk as they do in real use."""

    def __init__(self, *, durable=False):
        self.port = free_port()
        self._programs = find_programs()
        self._durable = durable
        self._process = None
        self._numbers = itertools.count(1)
        self._folder = Path(tempfile.mkdtemp(prefix="forage-postgres-"))
        self._as = {"cwd": self._folder}
        (self._folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:  # Postgres refuses to run as root
            nobody = pwd.getpwnam("nobody")
            self._as |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in (self._folder, self._folder / "password"):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        options = ["-U", USER, "--pwfile=password", "-A", "md5", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run([self._programs / "initdb", "-D", "data", *options], check=True, capture_output=True, **self._as)
        self.start()

    def start(self):
        if self._process:
            return
        settings = {"port": self.port, "listen_addresses": "127.0.0.1", "unix_socket_directories": ""}
        settings |= {} if self._durable else {"fsync": "off"}
        words = [f"--{name}={value}" for name, value in settings.items()]
        with (self._folder / "log").open("ab") as log:
            command = [self._programs / "postgres", "-D", "data", *words]
            self._process = subprocess.Popen(command, stdout=log, stderr=log, **self._as)
        wait_until(self._answers)

    def stop(self, *, crash=False):
        """Drops every connection. After `crash`, the next start recovers from the write-ahead log."""
        if self._process:
            self._process.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
            self._process.wait()
            self._process = None

    def restart(self, *, crash=False):
        self.stop(crash=crash)
        self.start()

    def new_database(self):
        name = f"test_{next(self._numbers)}"
        Database(self, "postgres").query(f"CREATE DATABASE {name}")
        return Database(self, name)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop(crash=True)
        shutil.rmtree(self._folder)

    def _answers(self):
        assert self._process.poll() is None, (self._folder / "log").read_text()
        try:
            return Database(self, "postgres").query("SELECT 1")
        except psycopg2.OperationalError:
            return False


class Database:
    def __init__(self, server, name):
        self.server = server
        self.name = name
        self.url = f"postgresql://{USER}:{PASSWORD}@127.0.0.1:{server.port}/{name}"

    def query(self, sql, parameters=None):
        """The rows, over a connection of its own."""
        with closing(psycopg2.connect(self.url)) as connection, connection.cursor() as cursor:
            connection.autocommit = True
            cursor.execute(sql, parameters)
            return cursor.fetchall() if cursor.description else None

    def count(self, table):
        """Its rows; 0 before it is made."""
        try:
            return self.query(f'SELECT count(*) FROM "{table}"')[0][0]
        except psycopg2.errors.UndefinedTable:
            return 0


_server = []


@pytest.fixture
def postgres(request):
    """An empty `Database`. All tests of a process share one server, whichever conftest imports this."""
    if not _server:
        if find_programs() is None:
            missing("Postgres is not installed: apt-get install postgresql")
        _server.append(Postgres())
        request.config.add_cleanup(lambda: _server.pop().__exit__())
    _server[0].start()
    return _server[0].new_database()
