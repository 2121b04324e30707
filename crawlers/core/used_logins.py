"""Which logins a crawl has used, so that it does not go on without one and store a login form for every page."""

import json
from typing import NamedTuple

from scrapy.settings import BaseSettings

from crawlers.core.guard import AddressGuard
from crawlers.errors import InputError
from crawlers.frontier.state import MemoStore
from crawlers.runs.writer import RunWriter

_KEY = "logins"


class Login(NamedTuple):
    """It holds no part of the secret. Run folders store both fields, so their wording must stay as it is."""

    what: str
    given_in: str

    def __str__(self) -> str:
        return f"{self.what} in {self.given_in}"


def passwords(settings: BaseSettings, guard: AddressGuard) -> set[Login]:
    """Those for HTTP's basic authentication. Each is given for a named site, so it counts as used from the start."""
    found = {Login(f"the password for {origin}", "its URL") for origin in guard.logins}
    names = [name for name in ("HTTPAUTH_USER", "HTTPAUTH_PASS") if settings.get(name)]
    return found | {Login("the user" if name == "HTTPAUTH_USER" else "the password", name) for name in names}


class UsedLogins:
    """The run folder notes them. So does a shared crawl, for the workers that join it with a new folder."""

    def __init__(self, settings: BaseSettings, run: RunWriter, given: set[Login]) -> None:
        self._forgets = settings.getbool("FORGET_LOGINS")
        self._run, self._given = run, given
        self._used: set[Login] = set()
        self._shared: MemoStore | None = None

    def check_folder(self) -> None:
        self._check(self._run.ledger.mark(_KEY, ""), f"the crawl in {self._run.path}")

    def check_shared(self, memos: MemoStore) -> None:
        self._shared = memos
        self._check(memos.recall(_KEY), "the shared crawl")

    def note(self, login: Login) -> None:
        """Called before the request is sent, so that no page is committed ahead of the note."""
        if login not in self._used:
            self._used.add(login)
            self._save()

    def _check(self, stored: str | bytes | None, crawl: str) -> None:
        used = {Login(*each) for each in json.loads(stored or "[]")}
        if (lacking := used - self._given) and not self._forgets:
            raise InputError(
                f"{crawl} has used a login that this command lacks, so it could get a login form for every page. "
                f"Give {' and '.join(map(str, sorted(lacking)))}. To go on without, add -s FORGET_LOGINS=1"
            )
        self._used |= used - lacking
        if used or self._used:
            self._save()

    def _save(self) -> None:
        stored = json.dumps(sorted(self._used))
        self._run.ledger.set_mark(_KEY, stored)
        if self._shared is not None:
            self._shared.remember(_KEY, stored.encode())
