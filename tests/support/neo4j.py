"""A real Neo4j on a free loopback port. `scripts/install-neo4j` fetches it."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from neo4j import GraphDatabase

from tests.support.crawl import free_port
from tests.support.shared import missing

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
INSTALLED = Path(os.environ.get("FORAGE_TEST_NEO4J") or CACHE / "forage-tests" / "neo4j")
PASSWORD = "not-for-logs-7"
_JAVA = ["java", "-Xmx768m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xshare:auto"]


class Neo4j:
    def __init__(self, folder):
        self.folder = folder
        self.port = free_port()
        self.uri = f"bolt://127.0.0.1:{self.port}"
        self.env = {"NEO4J_URI": self.uri, "NEO4J_USERNAME": "neo4j", "NEO4J_PASSWORD": PASSWORD}
        self._process = None

    def start(self):
        """Starts it, or starts it again on the same port with the same data."""
        log = self.folder / "server.log"
        command = [*_JAVA, "-cp", f"{INSTALLED}:{INSTALLED}/lib/*", "Server", self.folder, str(self.port), PASSWORD]
        with log.open("ab") as errors:
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors)
        if b"ready\n" not in self._process.stdout:
            raise RuntimeError(f"Neo4j did not start:\n{log.read_text()}")

    def stop(self, *, kill=False):
        if self._process is None:
            return
        if kill:
            self._process.kill()
        self._process.communicate()
        self._process = None

    def query(self, cypher, **parameters):
        """The rows of an answer, as dicts."""
        with GraphDatabase.driver(self.uri, auth=("neo4j", PASSWORD)) as driver, driver.session() as session:
            return session.run(cypher, parameters).data()

    def clear(self):
        self.query("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS")


@pytest.fixture(scope="session")
def neo4j_server(tmp_path_factory, request):
    # Each conftest that imports this fixture gets a copy of it, and they all share the one slow-starting server.
    if _SERVER not in request.config.stash:
        if not (shutil.which("java") and (INSTALLED / "Server.class").exists()):
            missing("Neo4j is not installed: install a JDK (17 or newer) and Maven, then run scripts/install-neo4j")
        server = Neo4j(tmp_path_factory.mktemp("neo4j"))
        request.config.add_cleanup(lambda: server.stop(kill=True))
        server.start()
        request.config.stash[_SERVER] = server
    return request.config.stash[_SERVER]


_SERVER = pytest.StashKey[Neo4j]()


@pytest.fixture
def neo4j(neo4j_server):
    """An empty database."""
    neo4j_server.clear()
    return neo4j_server
